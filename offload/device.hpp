// The offload executor, over the Device that this build has chosen.
#pragma once

#include "offload/executor/parallel_executor.hpp"

#ifdef TWINTRACK_LLVM_EXTENSIONS
#include "offload/llvm/device.hpp"
#else
#include "offload/standard/device.hpp"
#endif

namespace twintrack::offload {

using Executor = ParallelExecutor<Device>;

}  // namespace twintrack::offload
