// What the MPI library offers the command. It is loaded only under a launcher, so the command runs without MPI too.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace twintrack::mpi {

/// For the main thread alone. If MPI itself fails, it ends the job.
struct Transport {
  void (*start)(int& rank, int& rank_count);
  /// Gives every rank's message to every rank.
  void (*exchange)(std::span<const std::byte> own, std::vector<std::vector<std::byte>>& all);
  void (*finish)();
  void (*abort)(int status);
};

inline constexpr const char* kTransportSymbol = "twintrack_mpi_transport";

}  // namespace twintrack::mpi
