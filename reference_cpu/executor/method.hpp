// Joins pipelines to executors. A backend instantiates each pair in a source file of its own.
#pragma once

#include <variant>

#include "reference_cpu/executor/stream.hpp"

namespace twintrack {

/// Runs the method's pipeline on one batch. It is defined in reference_cpu/executor/method_definition.hpp, so that only
/// the instantiating file compiles the kernels.
template <class Executor, class Settings>
void run_method(Executor& executor, const Job& job, const Settings& settings, const BatchView& batch);

/// A stream that owns an executor and the resource (memory or device) on which that runs.
template <KernelExecutor Executor, class Resource>
class ExecutorStream final : public Stream {
 public:
  template <class... Arguments>
  ExecutorStream(MemoryBudget& budget, const StreamOptions& options, const Arguments&... arguments)
      : resource_(arguments...), executor_(resource_, budget, options) {}

  void process(const Job& job, const BatchView& batch, Output& output) override {
    executor_.set_checksums_only(job.checksums_only);
    executor_.run(batch.hit_count(), output, [&] {
      std::visit([&](const auto& settings) { run_method(executor_, job, settings, batch); }, job.settings);
    });
  }
  std::shared_ptr<StagingPool> pool() const override { return executor_.pool(); }
  void fetch(void* to, const void* on_device, std::size_t bytes) const override {
    executor_.memory().fetch(to, on_device, bytes);
  }
  void release_memory() override { executor_.release_memory(); }
  void set_profiling(bool on) override { executor_.set_profiling(on); }
  Statistics take_statistics() override { return executor_.take_statistics(); }
  const std::vector<std::string>& stages() const override { return executor_.stages(); }

 private:
  Resource resource_;
  Executor executor_;
};

}  // namespace twintrack
