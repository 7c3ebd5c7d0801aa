// Gives each rank its devices, and its share of their memory and of its node's cores.
#pragma once

#include "runtime/ranks/ranks.hpp"
#include "twintrack/columns.hpp"

namespace twintrack {

struct Placement {
  v1::ColumnOptions options;  ///< the options, with this rank's share of devices, memory and cores
  v1::Device all_devices;     ///< summary of the devices of all ranks, as in TrackingReport
};

/// Every rank calls it.
Placement place_rank(const v1::ColumnOptions& options, const Ranks& ranks);

}  // namespace twintrack
