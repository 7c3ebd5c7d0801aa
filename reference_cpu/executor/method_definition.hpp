// The definition of run_method, for the source files that instantiate a pipeline with an executor.
#pragma once

#include "reference_cpu/executor/method.hpp"

namespace twintrack {

/// Each method has a `run_pipeline` in its own namespace.
template <class Executor, class Settings>
void run_method(Executor& executor, const Job& job, const Settings& settings, const BatchView& batch) {
  run_pipeline(executor, job, settings, batch);
}

}  // namespace twintrack
