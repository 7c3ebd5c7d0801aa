# Keeps a parent project's settings from changing twintrack's bits or breaking its modules. All that is set here holds
# for twintrack's own folders alone.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT CMAKE_CXX_FLAGS MATCHES "(^| )-O")
  string(APPEND CMAKE_CXX_FLAGS " ${CMAKE_CXX_FLAGS_RELEASE}")
endif()

# The offload library is loaded by its name, and entered through a symbol.
set(CMAKE_CXX_VISIBILITY_PRESET default)
foreach(configuration ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
  string(TOUPPER ${configuration} configuration)
  set(CMAKE_${configuration}_POSTFIX "")
endforeach()

# Later flags undo fast-math, but not all of -Ofast, which also allows data races.
foreach(variable ${flag_variables})
  string(REPLACE -Ofast -O3 ${variable} "${${variable}}")
endforeach()
foreach(property COMPILE_OPTIONS LINK_OPTIONS)
  get_directory_property(inherited ${property})
  string(REPLACE -Ofast -O3 inherited "${inherited}")
  set_property(DIRECTORY PROPERTY ${property} "${inherited}")
endforeach()
# As one group, since CMake would drop a flag that the parent has given before. Linking with fast-math would flush the
# whole process's denormals to zero.
target_compile_options(twintrack_options INTERFACE "SHELL:-fno-fast-math -ffp-contract=off")
target_link_options(twintrack_options INTERFACE -fno-fast-math $<$<CXX_COMPILER_ID:GNU>:-fno-unsafe-math-optimizations>)
