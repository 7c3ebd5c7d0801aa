# The core uses the standard library alone, without its maths: libm differs between a CPU and a GPU, and the host
# device would hide that. OpenMP stays in offload/.
cmake_minimum_required(VERSION 3.25)

function(forbid pattern reason)
  list(TRANSFORM ARGN PREPEND ${SOURCE}/)
  list(TRANSFORM ARGN APPEND /*pp)
  file(GLOB_RECURSE files ${ARGN})
  if(NOT files)
    message(FATAL_ERROR "no sources match ${ARGN}")
  endif()
  foreach(file ${files})
    file(STRINGS ${file} lines REGEX "${pattern}")
    if(lines)
      message(SEND_ERROR "${file}: ${reason}: ${lines}")
    endif()
  endforeach()
endfunction()

set(libm "(sqrt|cbrt|hypot|pow|exp|exp2|log|log2|log10|a?sinh?|a?cosh?|a?tanh?|atan2|fmin|fmax|erf)")
forbid("#include <(cmath|math.h|complex|random)>|std::${libm}f?\\(" "use shared/core/math.hpp" shared)
forbid("__builtin_(cbrt|hypot|pow|exp|log|a?sin|a?cos|a?tan|fmin|fmax)" "use shared/core/math.hpp" shared)
forbid("#include \"(io|validation|apps|offload|reference_cpu|runtime|tests)/" "the core depends on no other folder" shared)
forbid("#include <(thread|mutex|atomic|future)>" "the core has no threads" shared)
forbid("__NVPTX__|__AMDGCN__|__CUDA_ARCH__|_OPENMP" "the core does not branch on the backend" shared)
forbid("#pragma omp|<omp.h>" "OpenMP belongs in offload/" shared reference_cpu io runtime validation apps)

# Each folder uses only those above it in the table of docs/architecture.md, and programs track only through the public interface.
forbid("#include \"(offload|io|runtime|validation|apps)/" "this folder lies above that one" reference_cpu)
forbid("#include \"(io|runtime|validation|apps)/" "this folder lies above that one" offload)
forbid("#include \"(runtime|validation|apps)/" "this folder lies above that one" io)
forbid("#include \"(validation|apps)/" "this folder lies above that one" runtime)
forbid("#include \"runtime/scheduling/tracker" "use twintrack/columns.hpp" apps benchmarks runtime/files)
