# Finds the parts of LLVM's offload runtime. `lib` is LLVM's folder of libraries. Each result is "" if the part is missing.

function(twintrack_first_file result)
  set(${result} "" PARENT_SCOPE)
  foreach(path ${ARGN})
    if(EXISTS ${path})
      set(${result} ${path} PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# A distribution keeps it in lib/ or lib64/, and LLVM's own build in lib/<triple>/.
function(twintrack_find_omptarget result lib host_triple)
  twintrack_first_file(path ${lib}/${host_triple}/libomptarget.so ${lib}/libomptarget.so ${lib}64/libomptarget.so)
  set(${result} "${path}" PARENT_SCOPE)
endfunction()

# What GPU images link: one archive for all GPUs up to LLVM 20, and one for each vendor from 21 on.
function(twintrack_find_device_runtime result lib host_triple gpu_triple)
  set(for_all libomptarget.devicertl.a)
  twintrack_first_file(path ${lib}/${gpu_triple}/libompdevice.a ${lib}64/${gpu_triple}/libompdevice.a
    ${lib}/${host_triple}/${for_all} ${lib}/${for_all} ${lib}64/${for_all})
  set(${result} "${path}" PARENT_SCOPE)
endfunction()
