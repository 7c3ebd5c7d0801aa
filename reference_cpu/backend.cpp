#include "reference_cpu/backend.hpp"

#include "reference_cpu/executor/job_memory.hpp"
#include "reference_cpu/executor/method.hpp"
#include "reference_cpu/serial_executor.hpp"

namespace twintrack::reference {
namespace {

class SerialBackend final : public Backend {
 public:
  const DeviceInfo& device() const override { return device_; }
  std::unique_ptr<Stream> open_stream(MemoryBudget& budget, const StreamOptions& options) override {
    return std::make_unique<ExecutorStream<SerialExecutor, HostMemory>>(budget, options);
  }

 private:
  DeviceInfo device_{DeviceKind::kReference, "serial CPU reference", job_memory_bytes()};
};

}  // namespace

std::unique_ptr<Backend> open_backend() { return std::make_unique<SerialBackend>(); }

}  // namespace twintrack::reference
