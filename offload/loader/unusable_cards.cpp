#include "offload/loader/unusable_cards.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "offload/cuda_driver.hpp"

namespace twintrack::offload {
namespace {

template <class... Parts>
std::string joined(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

bool can_load(const char* library) { return dlopen(library, RTLD_LAZY) != nullptr; }

std::string lack_of_image(std::string_view images) { return joined("this build's GPU images are ", images); }

constexpr const char* kUnknownCause =
    "this build has an image for it, but the OpenMP runtime does not offer it; is OMP_TARGET_OFFLOAD set, or the "
    "driver "
    "too old?";

/// Returns an architecture such as "gfx90a", which the driver gives as 90010. It is empty for a CPU, and for a card
/// that the job may not use.
std::string amd_architecture(const std::filesystem::path& node) {
  std::ifstream properties(node / "properties");
  std::uint64_t value = 0;
  for (std::string key; properties >> key >> value;) {
    if (key == "gfx_target_version" && value != 0)
      return joined("gfx", value / 10'000, std::hex, value / 100 % 100, value % 100);
  }
  return "";
}

bool hides_all_cards(const char* variable) {
  const char* const visible = std::getenv(variable);
  return visible != nullptr && (*visible == '\0' || *visible == '-');
}

}  // namespace

std::vector<std::string> unusable_nvidia_cards(std::span<const DeviceInfo> offered, std::string_view images) {
  if (const std::string failure = cuda_driver::start_failure(); !failure.empty())
    return {joined("NVIDIA's driver does not start: ", failure)};
  std::vector<std::string> sentences;
  for (const cuda_driver::Card& card : cuda_driver::list_cards()) {
    const auto is_card = [&](const DeviceInfo& device) {
      return device.name == card.info.name && device.uuid == card.info.uuid;
    };
    if (std::ranges::any_of(offered, is_card)) continue;
    const std::string cause =
        card.image == 0 ? lack_of_image(images)
        : can_load("libcuda.so")
            ? kUnknownCause
            : "OpenMP looks for the driver as libcuda.so, and only libcuda.so.1 is there; make a link of that name in "
              "a folder of LD_LIBRARY_PATH";
    sentences.push_back(joined("the ", card.info.name, " (sm_", card.capability, ") cannot be used: ", cause));
  }
  return sentences;
}

std::vector<std::string> unusable_amd_cards(std::span<const DeviceInfo> offered, std::string_view images,
                                            const std::filesystem::path& nodes) {
  if (hides_all_cards("ROCR_VISIBLE_DEVICES")) return {};
  const bool offers_amd = std::ranges::count(offered, DeviceKind::kAmd, &DeviceInfo::kind) > 0;
  std::vector<std::string> sentences;
  std::error_code ignored;
  for (const auto& node : std::filesystem::directory_iterator(nodes, ignored)) {
    const std::string architecture = amd_architecture(node.path());
    if (architecture.empty()) continue;
    const bool has_image = images.find(architecture) != std::string_view::npos;
    const bool has_rocm = can_load("libhsa-runtime64.so");
    // A card with neither an image nor ROCm is taken for a desktop's graphics, and is not reported.
    if (has_image ? offers_amd : !has_rocm) continue;
    const std::string cause = !has_image ? lack_of_image(images)
                              : has_rocm ? kUnknownCause
                                         : "ROCm's libhsa-runtime64.so is not found; load ROCm";
    sentences.push_back(joined("the AMD GPU (", architecture, ") cannot be used: ", cause));
  }
  return sentences;
}

}  // namespace twintrack::offload
