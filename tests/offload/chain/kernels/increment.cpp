#include "tests/offload/chain/kernels/increment.hpp"

#include "offload/device.hpp"

namespace twintrack::test {

struct Increment {
  Index* values;

  void operator()(Index i) const { ++values[i]; }
};

struct TestStream::Impl : offload::Device {
  using Device::Device;

  std::unique_ptr<BlockSource> staging = open_staging(true);
  std::byte* halt_flag = staging->acquire(sizeof(Index));
};

TestStream::TestStream(const offload::FoundDevice& device)
    : impl_(std::make_unique<Impl>(device.number, device.info.is_gpu(), offload::found_devices().back().number)) {
  std::fill_n(impl_->halt_flag, sizeof(Index), std::byte{});
  impl_->staging->send_to_mirror(impl_->halt_flag, sizeof(Index));
}

TestStream::~TestStream() { impl_->staging->release(impl_->halt_flag, sizeof(Index)); }

std::unique_ptr<BlockSource> TestStream::open_staging() { return impl_->open_staging(true); }

void TestStream::then(const std::function<void()>& work) { impl_->chain().then(work); }

void TestStream::to_device(Index* staged, Index count, const Index* from) {
  impl_->chain().to_device(reinterpret_cast<std::byte*>(staged), count * sizeof(Index), from);
}

void TestStream::to_host(Index* staged, Index count) {
  impl_->chain().to_host(reinterpret_cast<std::byte*>(staged), count * sizeof(Index));
}

void TestStream::wait() { impl_->chain().wait(); }

void TestStream::increment(Index* on_device, Index count) {
  impl_->launch({count, reinterpret_cast<Index*>(impl_->staging->device_address(impl_->halt_flag))},
                Increment{on_device});
}

}  // namespace twintrack::test
