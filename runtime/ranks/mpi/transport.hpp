// What libtwintrack_mpi.so offers the command. It is loaded only under a launcher, so the command also runs without
// MPI.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace twintrack::mpi {

/// MPI's functions, which only the main thread may call. If MPI itself fails, it ends the job.
struct Transport {
  void (*start)(int& rank, int& rank_count);
  /// Gives every rank's message to every rank.
  void (*exchange)(std::span<const std::byte> own, std::vector<std::vector<std::byte>>& all);
  void (*finish)();
  void (*abort)(int status);
};

inline constexpr const char* kTransportSymbol = "twintrack_mpi_transport";

}  // namespace twintrack::mpi
