# The Python package. python/ in the build folder is ready for PYTHONPATH, and the component `python` is a wheel's contents.
set(cache "$ENV{XDG_CACHE_HOME}")
if(NOT cache)
  set(cache "$ENV{HOME}/.cache")
endif()
if(NOT Python_EXECUTABLE AND EXISTS ${cache}/twintrack/python/bin/python)
  set(Python_EXECUTABLE ${cache}/twintrack/python/bin/python)
elseif(NOT Python_EXECUTABLE AND TWINTRACK_PYTHON_PACKAGE STREQUAL "AUTO")
  message(STATUS "Building without the Python package; `scripts/setup --lint` installs what it needs")
  return()
endif()
if(NOT TARGET twintrack)
  message(FATAL_ERROR "The Python package holds the command, so it needs TWINTRACK_CLI.")
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_DIR OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# Like the command, the module links the library statically, as it uses the readers and writers of io/ besides.
file(GLOB sources CONFIGURE_DEPENDS module/*.cpp)
nanobind_add_module(twintrack_python NOMINSIZE NB_SUPPRESS_WARNINGS ${sources} ${PROJECT_SOURCE_DIR}/runtime/processor_check.cpp)
target_link_libraries(twintrack_python PRIVATE twintrack_api)
# With a RUNPATH in place of the older RPATH, a conda Python would get some libraries from the system and others from its
# environment, and two versions of OpenSSL or libstdc++ do not load together.
target_link_options(twintrack_python PRIVATE LINKER:--exclude-libs,ALL LINKER:--disable-new-dtags)
add_dependencies(twintrack_python twintrack)
set(package ${PROJECT_BINARY_DIR}/python/twintrack)
set_target_properties(twintrack_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} TWINTRACK_INTERPRETER ${Python_EXECUTABLE}
  BUILD_RPATH "$ORIGIN/../../lib" INSTALL_RPATH "$ORIGIN/${CMAKE_INSTALL_LIBDIR}" INSTALL_RPATH_USE_LINK_PATH ON)
# nanobind's own sources are not ours to lint, and little time is spent in them.
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(nanobind-static PRIVATE -O1)

file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.py twintrack/*.py twintrack/*.pyi twintrack/py.typed)
file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ../../bin ${package}/bin SYMBOLIC)
foreach(file ${files})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${package}/../${file} SYMBOLIC)
  cmake_path(GET file PARENT_PATH folder)
  install(FILES ${file} DESTINATION ./${folder} COMPONENT python EXCLUDE_FROM_ALL)
endforeach()

install(TARGETS twintrack_python DESTINATION twintrack COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS twintrack DESTINATION twintrack/bin COMPONENT python EXCLUDE_FROM_ALL)
foreach(module twintrack_offload twintrack_mpi)
  if(TARGET ${module})
    install(TARGETS ${module} DESTINATION twintrack/${CMAKE_INSTALL_LIBDIR} COMPONENT python EXCLUDE_FROM_ALL)
  endif()
endforeach()
