// The least that a run from file to file can take: it only reads one file, and writes and syncs a number of bytes.
#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

#include "io/base/random_file.hpp"
#include "shared/core/stopwatch.hpp"

namespace twintrack::benchmarks {
namespace {

constexpr std::uint64_t kBlockBytes = 8U << 20U;

/// Calls `transfer(offset, buffer)` for each block of `bytes`, on several threads.
template <class Transfer>
void start_in_blocks(std::uint64_t bytes, unsigned threads, Transfer transfer,
                     std::vector<std::future<void>>& running) {
  const auto next = std::make_shared<std::atomic<std::uint64_t>>(0);
  for (unsigned thread = 0; thread < threads; ++thread) {
    running.push_back(std::async(std::launch::async, [=] {
      io::Bytes buffer(kBlockBytes, std::byte{1});
      for (std::uint64_t at = 0; (at = next->fetch_add(kBlockBytes)) < bytes;) {
        transfer(at, std::span(buffer).first(std::min(kBlockBytes, bytes - at)));
      }
    }));
  }
}

double time_transfers(const char* input, const char* output, std::uint64_t output_bytes) {
  const Stopwatch watch;
  const io::RandomFile from(open(input, O_RDONLY), input), to(open(output, O_RDWR | O_CREAT | O_EXCL, 0666), output);
  if (to.descriptor() < 0)
    throw std::runtime_error(fmt::format("{} must be a new file in a folder that exists", output));
  std::vector<std::future<void>> running;
  start_in_blocks(
      from.size(), std::max(std::thread::hardware_concurrency() / 2, 1U),
      [&](std::uint64_t at, std::span<std::byte> buffer) { from.read(at, buffer); }, running);
  start_in_blocks(
      output_bytes, 4,
      [&](std::uint64_t at, std::span<const std::byte> buffer) {
        to.write(at, buffer);
        to.start_sync(at, buffer.size());
      },
      running);
  for (std::future<void>& thread : running) thread.get();
  to.sync();
  return watch.seconds();
}

}  // namespace
}  // namespace twintrack::benchmarks

int main(int argc, char** argv) try {
  if (argc != 4) throw std::invalid_argument("usage: benchmark_plain_io INPUT NEW_OUTPUT OUTPUT_BYTES");
  fmt::print("{:.3f}\n", twintrack::benchmarks::time_transfers(argv[1], argv[2], std::stoull(argv[3])));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
