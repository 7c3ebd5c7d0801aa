// The cost of a launch, a read-back, an upload, a scan, a compaction and a sort of 32-bit keys.
#include "benchmarks/primitives.hpp"

#include <memory>

#include "benchmarks/command_line.hpp"
#include "benchmarks/cuda/backend.hpp"
#include "offload/device.hpp"
#include "offload/discovery.hpp"

namespace twintrack::benchmarks {
namespace {

/// Also names the device.
PrimitiveTimer open_timer(const std::string& kind, std::string& name) {
#ifdef TWINTRACK_CUDA_BASELINE
  if (kind == "cuda") {
    name = cuda::open_backend()->device().name;
    return cuda::primitive_timer();
  }
#endif
  const offload::FoundDevice& host = offload::found_devices().back();
  const offload::FoundDevice& found = kind == "host" ? host : offload::found_devices().front();
  if (kind != "host" && (kind != "gpu" || !found.info.is_gpu()))
    throw std::invalid_argument("no device '" + kind + "'");
  name = found.info.name;
  struct Stream {
    explicit Stream(const offload::FoundDevice& on, int host_number)
        : device(on.number, on.info.is_gpu(), host_number) {}
    MemoryBudget budget;
    offload::Device device;
    offload::Executor executor{device, budget};
  };
  return [stream = std::make_shared<Stream>(found, host.number)](Primitive primitive, Index items) {
    return time_primitive(stream->executor, primitive, items);
  };
}

void register_primitives(const std::string& kind) {
  std::string device;
  const PrimitiveTimer timer = open_timer(kind, device);
  const auto add = [&](const char* name, Primitive primitive, Index items) {
    const auto body = [=](benchmark::State& state) {
      timer(primitive, items);  // warms up
      for ([[maybe_unused]] const auto iteration : state) state.SetIterationTime(timer(primitive, items));
      state.SetItemsProcessed(state.iterations() * items);
      state.SetLabel(device);
    };
    const std::string title = std::string(name) + "/" + kind + "/items:" + std::to_string(items);
    benchmark::RegisterBenchmark(title.c_str(), body)->UseManualTime()->Iterations(5)->Unit(benchmark::kMicrosecond);
  };
  add("launch", Primitive::kForEach, 1);
  add("read_back", Primitive::kReadBack, 1);
  add("upload", Primitive::kUpload, 4'000'000);
  for (const Index items : {40'000U, 4'000'000U}) {
    add("scan", Primitive::kScan, items);
    add("compact", Primitive::kCompact, items);
    add("sort", Primitive::kSort, items);
  }
}

}  // namespace
}  // namespace twintrack::benchmarks

int main(int argc, char** argv) {
  using namespace twintrack::benchmarks;
  return run_benchmarks(argc, argv, 1, "benchmark_primitives gpu|host|cuda[,...]", [](const Arguments& arguments) {
    for (const std::string& kind : twintrack::io::split_list(arguments.positional[0])) register_primitives(kind);
  });
}
