// What the MPI library offers the command. It is loaded only under a launcher, so the command runs without MPI too.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace twintrack::cli::mpi {

/// For the main thread alone. If MPI itself fails, it ends the job.
struct Transport {
  void (*start)(int& rank, int& rank_count);
  /// Returns once the other rank has asked for the message.
  void (*send)(int to, std::span<const std::byte> message);
  void (*receive)(int from, std::vector<std::byte>& message);
  void (*finish)();
  void (*abort)(int status);
};

inline constexpr const char* kTransportSymbol = "twintrack_mpi_transport";

}  // namespace twintrack::cli::mpi
