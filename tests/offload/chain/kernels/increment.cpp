#include "tests/offload/chain/kernels/increment.hpp"

#include <omp.h>

#include "offload/device.hpp"

namespace twintrack::test {

struct Increment {
  Index* values;

  void operator()(Index i) const { ++values[i]; }
};

struct Mirror {
  const Index* from;
  Index* to;
  Index count;

  void operator()(Index i) const { to[i] = from[count - 1 - i] + 1; }
};

struct TestStream::Impl : offload::Device {
  using Device::Device;

  std::unique_ptr<BlockSource> staging = open_staging(true);
  std::byte* halt_flag = staging->acquire(sizeof(Index));

  Extent extent(Index count) const { return {count, reinterpret_cast<Index*>(staging->device_address(halt_flag))}; }
};

TestStream::TestStream(const offload::FoundDevice& device)
    : impl_(std::make_unique<Impl>(device.number, device.info.is_gpu(), offload::found_devices().back().number)) {
  std::fill_n(impl_->halt_flag, sizeof(Index), std::byte{});
  impl_->staging->send_to_mirror(impl_->halt_flag, sizeof(Index));
}

TestStream::~TestStream() { impl_->staging->release(impl_->halt_flag, sizeof(Index)); }

std::unique_ptr<BlockSource> TestStream::open_staging() { return impl_->open_staging(true); }

void TestStream::then(const std::function<void()>& work) { impl_->chain().then(work); }

void TestStream::share_out(unsigned parts, const std::function<void(unsigned)>& part) {
  offload::Chain::share_out(parts, part);
}

int TestStream::team_size() { return omp_get_num_threads(); }

void TestStream::to_device(Index* staged, Index count, const Index* from) {
  impl_->chain().to_device(reinterpret_cast<std::byte*>(staged), count * sizeof(Index), from);
}

void TestStream::to_host(Index* staged, Index count) {
  impl_->chain().to_host(reinterpret_cast<std::byte*>(staged), count * sizeof(Index));
}

void TestStream::to_device_alone(std::byte* staged, std::size_t bytes, const void* from) {
  send_staged<offload::Device>(*impl_, staged, bytes, from, true);
}

void TestStream::to_host_alone(std::byte* staged, std::size_t bytes) {
  fetch_staged<offload::Device>(*impl_, staged, bytes, true);
}

void TestStream::wait() { impl_->chain().wait(); }

void TestStream::increment(Index* on_device, Index count) { impl_->launch(impl_->extent(count), Increment{on_device}); }

void TestStream::mirror(const Index* from, Index* to, Index count) {
  impl_->launch(impl_->extent(count), Mirror{from, to, count});
}

std::optional<std::pair<std::size_t, std::size_t>> TestStream::sequenced() const {
#ifdef TWINTRACK_LLVM_EXTENSIONS
  return std::pair(impl_->sequenced().launches, impl_->sequenced().steps);
#else
  return std::nullopt;
#endif
}

}  // namespace twintrack::test
