// A stand-in for the offload library, whose "device" is the serial executor with a fault. The command loads it through
// LD_LIBRARY_PATH. It compiles the kernels of `triplets` alone, and leaves the other methods to the reference.
//
// TWINTRACK_FAULT is "STAGE EVENT" to flip one bit of the stage's last item in a batch that ends with that event,
// "sort" to swap two sorted items, or "denormals" to flush them to zero.
#include "offload/plugin.hpp"

#include <xmmintrin.h>

#include <cstdlib>

#include "reference_cpu/backend.hpp"
#include "reference_cpu/serial_executor.hpp"
#include "shared/finding/triplets/pipeline.hpp"
#include "validation/selftest/examine.hpp"

namespace twintrack::test {
namespace {

std::string planted_fault() {
  const char* const fault = std::getenv("TWINTRACK_FAULT");
  return fault != nullptr ? fault : "";
}

void flip_last_bit(float& value) { value = std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) ^ 1U); }

struct FaultyExecutor : reference::SerialExecutor {
  using SerialExecutor::SerialExecutor;

  template <class Kernel>
  List<typename Kernel::Item> expand(Count count, const Kernel& kernel) {
    const auto list = SerialExecutor::expand(count, kernel);
    if (list.count.value() == 0 || planted_fault() != current_stage() + " " + std::to_string(last_event)) return list;
    [[maybe_unused]] auto& item = list[list.count.value() - 1];
    if constexpr (requires { item.slope.tau; }) flip_last_bit(item.slope.tau);
    if constexpr (requires { item.score; }) flip_last_bit(item.score);
    return list;
  }

  template <class Key>
  Sorted<Key> sort(const Key* keys, Count count, unsigned bits) {
    const Sorted<Key> sorted = SerialExecutor::sort(keys, count, bits);
    auto* const order = const_cast<Index*>(sorted.order);
    if (planted_fault() == "sort" && count.value() > 1000) std::swap(order[0], order[1]);
    return sorted;
  }

  std::int64_t last_event = 0;
};

class FaultyStream final : public Stream {
 public:
  FaultyStream(MemoryBudget& budget, const StreamOptions& options)
      : executor_(memory_, budget, options), sound_(reference::open_backend()->open_stream(budget, options)) {}

  void process(const Job& job, const BatchView& batch, Output& output) override {
    const auto* const settings = std::get_if<triplets::Settings>(&job.settings);
    if (settings == nullptr) return sound_->process(job, batch, output);
    executor_.last_event = batch.size() > 0 ? batch.info.back().id : -1;
    executor_.set_checksums_only(job.checksums_only);
    executor_.run(batch.hit_count(), output, [&] { triplets::run_pipeline(executor_, job, *settings, batch); });
  }
  std::shared_ptr<StagingPool> pool() const override { return executor_.pool(); }
  void fetch(void* to, const void* on_device, std::size_t bytes) const override { sound_->fetch(to, on_device, bytes); }
  void release_memory() override { executor_.release_memory(); }
  void set_profiling(bool on) override { executor_.set_profiling(on); }
  Statistics take_statistics() override { return executor_.take_statistics(); }
  const std::vector<std::string>& stages() const override { return executor_.stages(); }

 private:
  HostMemory memory_;
  FaultyExecutor executor_;
  std::unique_ptr<Stream> sound_;
};

struct FaultyBackend final : Backend {
  const DeviceInfo& device() const override { return info; }
  std::unique_ptr<Stream> open_stream(MemoryBudget& budget, const StreamOptions& options) override {
    return std::make_unique<FaultyStream>(budget, options);
  }

  DeviceInfo info{DeviceKind::kHost, "faulty device"};
};

selftest::Examination examine_faulty_device() {
  MemoryBudget budget;
  HostMemory memory;
  FaultyExecutor executor(memory, budget);
  if (planted_fault() == "denormals") _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  selftest::Examination examination = selftest::examine(executor, 10'000);
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_OFF);
  return examination;
}

}  // namespace
}  // namespace twintrack::test

extern "C" const twintrack::offload::Plugin* twintrack_offload_plugin() {
  using namespace twintrack;
  static constexpr offload::Plugin kPlugin{
      [] { return std::vector{test::FaultyBackend().info}; },
      [](std::size_t) -> std::unique_ptr<Backend> { return std::make_unique<test::FaultyBackend>(); }};
  return &kPlugin;
}

extern "C" void twintrack_examine_device(std::size_t /*position*/, twintrack::selftest::Examination& examination) {
  examination = twintrack::test::examine_faulty_device();
}
