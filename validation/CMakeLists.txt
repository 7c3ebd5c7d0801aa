find_package(nlohmann_json REQUIRED)

# Compiles the files in, one after another, as a string literal in NAME.inc.
function(embed_text name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(text "")
  foreach(file ${ARGN})
    file(READ ${file} own)
    string(APPEND text "${own}")
  endforeach()
  file(CONFIGURE OUTPUT generated/${name}.inc CONTENT "R\"text(@text@)text\"\n" @ONLY)
endfunction()
set(script elements plot compatibility physics timings display main)
list(TRANSFORM script REPLACE ".+" "report/script/\\0.js")
embed_text(page.js ${script})
embed_text(page.css report/page.css)
embed_text(selftest.txt ../data/golden/selftest.txt)

# These mostly build text, so optimising them would only lengthen the build. They also hold every use of the JSON
# library, which a unity build then reads once.
set(text_sources compare/outcome_text.cpp diff/report.cpp regress/physics_checks.cpp regress/baseline.cpp regress/baseline_file.cpp report/display.cpp report/page.cpp
  scoring/figures.cpp scoring/score_output.cpp selftest/selftest.cpp verdict/checklist.cpp verdict/markup.cpp)
add_library(twintrack_validation_text OBJECT ${text_sources})
set_target_properties(twintrack_validation_text PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(twintrack_validation_text PRIVATE -O0)
target_include_directories(twintrack_validation_text PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(twintrack_validation_text PRIVATE twintrack_io nlohmann_json::nlohmann_json)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
# These need Eigen, which is slow to compile, and have libraries of their own.
list(FILTER sources EXCLUDE REGEX "^(calibration|oracle)/")
list(REMOVE_ITEM sources ${text_sources} selftest/on_offload.cpp)
add_library(twintrack_validation STATIC ${sources} $<TARGET_OBJECTS:twintrack_validation_text>)
target_link_libraries(twintrack_validation PUBLIC twintrack_scheduling)
find_package(HepMC3 CONFIG QUIET)
set(TWINTRACK_HEPMC3_DEFINITION TWINTRACK_HAS_HEPMC3=$<BOOL:${HepMC3_FOUND}> CACHE INTERNAL "")
if(HepMC3_FOUND)
  target_include_directories(twintrack_validation SYSTEM PRIVATE ${HEPMC3_INCLUDE_DIR})
  target_link_libraries(twintrack_validation PRIVATE ${HEPMC3_LIB})
else()
  message(STATUS "HepMC3 was not found, so `simulate --hepmc` will be refused")
endif()
# The library's headers define macros such as ERROR.
set_source_files_properties(simulation/hepmc.cpp PROPERTIES
  COMPILE_DEFINITIONS ${TWINTRACK_HEPMC3_DEFINITION} SKIP_UNITY_BUILD_INCLUSION ON)
# The self-test's kernels must be in the same images as those of the methods.
if(TWINTRACK_OFFLOAD)
  target_sources(twintrack_offload PRIVATE selftest/on_offload.cpp)
endif()

find_package(Eigen3 REQUIRED NO_MODULE)
find_package(tomlplusplus REQUIRED)
file(GLOB calibration_sources CONFIGURE_DEPENDS calibration/*.cpp)
add_library(twintrack_calibration STATIC ${calibration_sources})
target_link_libraries(twintrack_calibration PUBLIC twintrack_validation PRIVATE Eigen3::Eigen tomlplusplus::tomlplusplus)
target_compile_definitions(twintrack_calibration PRIVATE EIGEN_DONT_VECTORIZE)

if(TWINTRACK_TESTS)
  file(GLOB oracle_sources CONFIGURE_DEPENDS oracle/*.cpp)
  add_library(twintrack_oracle STATIC ${oracle_sources})
  target_link_libraries(twintrack_oracle PUBLIC twintrack_options PRIVATE Eigen3::Eigen)
  # The matrices are small, and vector code would only lengthen the build.
  target_compile_definitions(twintrack_oracle PRIVATE EIGEN_DONT_VECTORIZE)
endif()
