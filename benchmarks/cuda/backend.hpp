// The CUDA baseline, for the benchmarks alone.
#pragma once

#include <memory>

#include "benchmarks/primitives.hpp"
#include "reference_cpu/executor/stream.hpp"

namespace twintrack::cuda {

/// On the first visible GPU. Throws if there is none.
std::unique_ptr<Backend> open_backend();
benchmarks::PrimitiveTimer primitive_timer();

}  // namespace twintrack::cuda
