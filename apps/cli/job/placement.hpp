// Gives each rank its devices, and its share of their memory and of its node's cores.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "apps/cli/tracking.hpp"

namespace twintrack::cli {

struct Placement {
  std::vector<std::unique_ptr<Backend>> backends;
  std::size_t cores = 1;
  std::size_t ranks_on_device = 1;  ///< on the busiest of this rank's devices
  DeviceInfo all_devices;           ///< of all ranks, as in TrackingReport
};

/// Every rank calls it.
Placement place_rank(BackendChoice backend, const std::string& devices, const Ranks& ranks);

}  // namespace twintrack::cli
