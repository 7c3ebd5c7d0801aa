#include "runtime/ranks/mpi/transport.hpp"

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <numeric>
#include <thread>

namespace twintrack::mpi {
namespace {

/// Polls a request and sleeps in between. MPI's own waits spin, which would take a core from the threads that have
/// work.
void wait_for(MPI_Request& request) {
  constexpr std::chrono::microseconds kFirstPause{20}, kLongestPause{4000};
  for (auto pause = kFirstPause;; pause = std::min(pause + pause / 4, kLongestPause)) {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (done != 0) return;
    std::this_thread::sleep_for(pause);
  }
}

void start(int& rank, int& rank_count) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
}

void exchange(std::span<const std::byte> own, std::vector<std::vector<std::byte>>& all) {
  int count = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  const int size = static_cast<int>(own.size());
  std::vector<int> sizes(count), starts(count + 1);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, MPI_COMM_WORLD, &request);
  wait_for(request);
  std::inclusive_scan(sizes.begin(), sizes.end(), starts.begin() + 1);
  std::vector<std::byte> joined(starts.back());
  MPI_Iallgatherv(own.data(), size, MPI_BYTE, joined.data(), sizes.data(), starts.data(), MPI_BYTE, MPI_COMM_WORLD,
                  &request);
  wait_for(request);
  for (int rank = 0; rank < count; ++rank)
    all.emplace_back(joined.data() + starts[rank], joined.data() + starts[rank + 1]);
}

void finish() { MPI_Finalize(); }

void abort_job(int status) { MPI_Abort(MPI_COMM_WORLD, status); }

}  // namespace
}  // namespace twintrack::mpi

extern "C" const twintrack::mpi::Transport* twintrack_mpi_transport() {
  using namespace twintrack::mpi;
  static constexpr Transport kTransport{start, exchange, finish, abort_job};
  return &kTransport;
}
