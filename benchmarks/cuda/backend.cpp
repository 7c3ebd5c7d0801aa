#include "benchmarks/cuda/device.hpp"
// The core's headers must come through the one above.
#include "benchmarks/cuda/backend.hpp"

namespace twintrack::cuda {
namespace {

class CudaBackend final : public Backend {
 public:
  CudaBackend() {
    check(cudaSetDeviceFlags(cudaDeviceScheduleSpin));
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, 0));
    info_ = {DeviceKind::kNvidia, std::string(properties.name) + " with CUDA", properties.totalGlobalMem, 0};
  }

  const DeviceInfo& device() const override { return info_; }
  std::unique_ptr<Stream> open_stream(MemoryBudget& budget, const StreamOptions& options) override {
    return std::make_unique<ExecutorStream<Executor, Device>>(budget, options);
  }

 private:
  DeviceInfo info_;
};

}  // namespace

std::unique_ptr<Backend> open_backend() { return std::make_unique<CudaBackend>(); }

benchmarks::PrimitiveTimer primitive_timer() {
  struct OwnStream {
    MemoryBudget budget;
    Device device;
    Executor executor{device, budget};
  };
  return [stream = std::make_shared<OwnStream>()](benchmarks::Primitive primitive, Index items) {
    return time_primitive(stream->executor, primitive, items);
  };
}

}  // namespace twintrack::cuda
