// A stream's calls, for a test that is compiled without OpenMP.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "offload/discovery.hpp"
#include "reference_cpu/executor/memory.hpp"
#include "shared/core/types.hpp"

namespace twintrack::test {

class TestStream {
 public:
  explicit TestStream(const offload::FoundDevice& device);
  ~TestStream();

  std::unique_ptr<BlockSource> open_staging();
  /// As in offload::Chain.
  void then(const std::function<void()>& work);
  static void share_out(unsigned parts, const std::function<void(unsigned)>& part);
  /// The number of threads in the team that runs the caller.
  static int team_size();
  void to_device(Index* staged, Index count, const Index* from);
  void to_host(Index* staged, Index count);
  void wait();
  /// Transfers as a batch that has the device to itself does.
  void to_device_alone(std::byte* staged, std::size_t bytes, const void* from);
  void to_host_alone(std::byte* staged, std::size_t bytes);
  /// Launches a kernel that adds 1 to each value.
  void increment(Index* on_device, Index count);
  /// Launches a kernel that writes the values, each raised by 1, in the reverse order.
  void mirror(const Index* from, Index* to, Index count);
  /// The launches so far that were sequences of kernels, and those kernels. Standard OpenMP has no sequences.
  std::optional<std::pair<std::size_t, std::size_t>> sequenced() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace twintrack::test
