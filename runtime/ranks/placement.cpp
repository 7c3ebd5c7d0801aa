#include "runtime/ranks/placement.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <thread>

#include "io/base/messages.hpp"
#include "io/base/pending_file.hpp"
#include "runtime/api/devices.hpp"
#include "runtime/scheduling/batching.hpp"

template <>
struct twintrack::io::Members<twintrack::DeviceInfo> {
  static void list(auto& archive, auto& device) { archive(device.kind, device.name, device.gpu_number, device.uuid); }
};

namespace twintrack {
namespace {

/// Whether two devices of a node share memory. GPU numbers alone cannot tell, as a batch system may show each rank its
/// own GPU as number 0.
bool share_memory(const DeviceInfo& a, const DeviceInfo& b) {
  return a.uuid == b.uuid && (!a.uuid.empty() || a.gpu_number == b.gpu_number);
}

/// Merges all ranks' devices into one, named like "2 x NVIDIA H200 + OpenMP host device". A shared GPU counts once.
DeviceInfo summarise(const std::vector<std::vector<DeviceInfo>>& by_rank, const std::vector<std::string>& nodes) {
  DeviceInfo summary = by_rank[0][0];
  std::map<std::string, std::size_t> counts;
  std::set<std::pair<std::string, std::string>> gpus;
  for (std::size_t rank = 0; rank < by_rank.size(); ++rank) {
    for (const DeviceInfo& device : by_rank[rank]) {
      if (!device.is_gpu()) summary.kind = device.kind;
      const std::string gpu = device.uuid.empty() ? std::to_string(device.gpu_number) : device.uuid;
      if (!device.is_gpu() || gpus.emplace(nodes[rank], gpu).second) ++counts[device.name];
    }
  }
  std::vector<std::string> names;
  names.reserve(counts.size());
  for (const auto& [name, count] : counts) names.push_back(count > 1 ? fmt::format("{} x {}", count, name) : name);
  summary.name = io::join(names, " + ");
  return summary;
}

void note_passed_over_gpus(const std::string& choice, const DeviceInfo& first) {
  const bool fell_back = first.kind == DeviceKind::kHost && (choice == "auto" || choice == "all");
  if (!fell_back && choice != "all") return;
  const std::vector<std::string> causes = offload::unusable_cards();
  for (const std::string& cause : causes) io::note(cause);
  if (!fell_back) return;
  io::note(fmt::format("no {}GPU found{}; the offload backend runs on the host device", causes.empty() ? "" : "usable ",
                       rank_in_messages()));
}

}  // namespace

Placement place_rank(const v1::ColumnOptions& options, const Ranks& ranks) {
  const std::vector<std::string> nodes = ranks.exchange(io::node_name());
  std::vector<std::size_t> neighbours;  // the ranks on this node, including this one
  for (std::size_t rank = 0; rank < ranks.count(); ++rank) {
    if (nodes[rank] == nodes[ranks.index()]) neighbours.push_back(rank);
  }
  const auto count_neighbours = [&](const auto& holds) -> std::size_t {
    return std::ranges::count_if(neighbours, holds);
  };

  v1::ColumnOptions own = options;
  own.process_on_node = ranks.seat().index;
  own.processes_on_node = std::max(ranks.seat().count, ranks.seat().index + 1);
  const auto cores = ranks.exchange(allowed_cores());
  const auto& own_cores = cores[ranks.index()];
  const std::size_t on_same_cores = count_neighbours([&](std::size_t rank) { return cores[rank] == own_cores; });
  const std::size_t even_share = std::thread::hardware_concurrency() / ranks.seat().count;
  own.cores = std::max<std::size_t>(std::min(own_cores.size() / on_same_cores, even_share), 1);

  std::vector<DeviceInfo> own_devices;
  for (const std::unique_ptr<Backend>& opened : api::open_backends(own)) own_devices.push_back(opened->device());
  if (ranks.seat().index == 0) note_passed_over_gpus(own.device, own_devices[0]);
  const auto by_rank = ranks.exchange(own_devices);
  for (const DeviceInfo& device : own_devices) {
    const std::size_t sharers = count_neighbours([&](std::size_t rank) {
      return std::ranges::any_of(by_rank[rank], [&](const DeviceInfo& other) { return share_memory(device, other); });
    });
    own.trackers_on_device = std::max(own.trackers_on_device, sharers);
  }
  return {own, api::public_device(summarise(by_rank, nodes))};
}

}  // namespace twintrack
