// Why OpenMP does not offer a GPU that its driver shows.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "reference_cpu/executor/stream.hpp"

namespace twintrack::offload {

/// Both functions return a sentence for each such card. `images` lists the build's, as in "sm_80, sm_90, gfx90a".
std::vector<std::string> unusable_nvidia_cards(std::span<const DeviceInfo> offered, std::string_view images);
/// `nodes` is the folder in which the Linux driver describes the cards.
std::vector<std::string> unusable_amd_cards(std::span<const DeviceInfo> offered, std::string_view images,
                                            const std::filesystem::path& nodes = "/sys/class/kfd/kfd/topology/nodes");

}  // namespace twintrack::offload
