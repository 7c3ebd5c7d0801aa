add_library(twintrack_zero_copy MODULE zero_copy.cpp)
twintrack_has_device_code(twintrack_zero_copy)

add_library(twintrack_cuda_stand_in SHARED cuda_driver.cpp)
target_link_libraries(twintrack_cuda_stand_in PRIVATE twintrack_options)
target_compile_options(twintrack_cuda_stand_in PRIVATE -O0)
set_target_properties(twintrack_cuda_stand_in PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
set_target_properties(twintrack_zero_copy twintrack_cuda_stand_in PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# LLVM uses no driver that lacks any of these.
foreach(name ModuleLoadDataEx ModuleGetFunction StreamCreate EventCreate)
  target_link_options(twintrack_cuda_stand_in PRIVATE LINKER:--defsym=cu${name}=give_handle)
endforeach()
foreach(name
    CtxEnablePeerAccess CtxGetDevice CtxGetLimit CtxSetLimit DeviceCanAccessPeer DevicePrimaryCtxRelease
    DevicePrimaryCtxSetFlags DriverGetVersion EventDestroy EventRecord EventSynchronize LaunchKernel
    MemAddressFree MemAddressReserve MemAllocAsync MemAllocManaged MemCreate MemFree MemFreeAsync MemFreeHost
    MemGetAllocationGranularity MemGetInfo MemMap MemRelease MemSetAccess MemUnmap MemcpyDtoDAsync MemcpyDtoH
    MemcpyHtoD MemcpyPeerAsync ModuleUnload StreamDestroy StreamQuery StreamSynchronize StreamWaitEvent)
  target_link_options(twintrack_cuda_stand_in PRIVATE LINKER:--defsym=cu${name}=succeed,--defsym=cu${name}_v2=succeed)
endforeach()
foreach(name DeviceTotalMem MemAlloc MemAllocHost ModuleGetGlobal MemcpyHtoDAsync MemcpyDtoHAsync)
  target_link_options(twintrack_cuda_stand_in PRIVATE LINKER:--defsym=cu${name}_v2=cu${name})
endforeach()
