#include "apps/cli/mpi/transport.hpp"

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <thread>

namespace twintrack::cli::mpi {
namespace {

enum Tag { kSize, kReady, kData };
constexpr std::size_t kMostBytesAtOnce = 1U << 30U;  // MPI counts in int

/// MPI's own waits spin, which would take a core from the ranks that have work.
void wait_for(int from, Tag tag) {
  for (int arrived = 0;;) {
    MPI_Iprobe(from, tag, MPI_COMM_WORLD, &arrived, MPI_STATUS_IGNORE);
    if (arrived != 0) return;
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

int bytes_at(std::size_t offset, std::size_t size) {
  return static_cast<int>(std::min(size - offset, kMostBytesAtOnce));
}

void start(int& rank, int& rank_count) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
}

void send(int to, std::span<const std::byte> message) {
  wait_for(to, kReady);
  MPI_Recv(nullptr, 0, MPI_BYTE, to, kReady, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  const std::uint64_t size = message.size();
  MPI_Send(&size, 1, MPI_UINT64_T, to, kSize, MPI_COMM_WORLD);
  for (std::size_t offset = 0; offset < size; offset += kMostBytesAtOnce)
    MPI_Send(message.data() + offset, bytes_at(offset, size), MPI_BYTE, to, kData, MPI_COMM_WORLD);
}

void receive(int from, std::vector<std::byte>& message) {
  MPI_Send(nullptr, 0, MPI_BYTE, from, kReady, MPI_COMM_WORLD);
  wait_for(from, kSize);
  std::uint64_t size = 0;
  MPI_Recv(&size, 1, MPI_UINT64_T, from, kSize, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  message.resize(size);
  for (std::size_t offset = 0; offset < size; offset += kMostBytesAtOnce)
    MPI_Recv(message.data() + offset, bytes_at(offset, size), MPI_BYTE, from, kData, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void finish() { MPI_Finalize(); }

void abort_job(int status) { MPI_Abort(MPI_COMM_WORLD, status); }

}  // namespace
}  // namespace twintrack::cli::mpi

extern "C" const twintrack::cli::mpi::Transport* twintrack_mpi_transport() {
  using namespace twintrack::cli::mpi;
  static constexpr Transport kTransport{start, send, receive, finish, abort_job};
  return &kTransport;
}
