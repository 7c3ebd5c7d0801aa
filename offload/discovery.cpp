#include "offload/discovery.hpp"

#include <omp.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "offload/cuda_driver.hpp"
#include "offload/runtime.hpp"
#include "reference_cpu/executor/job_memory.hpp"
#include "shared/core/errors.hpp"

namespace twintrack::offload {
namespace {

/// Finds the card behind an OpenMP device, by asking the driver which card holds a byte of its memory. If the driver
/// cannot tell, LLVM's order is assumed: image by image from the newest, skipping the cards without an image.
FoundDevice describe_nvidia_gpu(int number, std::size_t earlier_nvidia_gpus) {
  std::vector<cuda_driver::Card> cards = cuda_driver::list_cards();
  void* const memory = omp_target_alloc(1, number);
  const std::optional<int> owner = cuda_driver::owner_of(memory);
  omp_target_free(memory, number);
  if (!owner) std::ranges::sort(cards, {}, [](const auto& card) { return std::pair(-card.image, card.ordinal); });
  const std::size_t position = owner ? *owner : earlier_nvidia_gpus;
  if (position >= cards.size()) return {{DeviceKind::kNvidia, "NVIDIA GPU"}, number};
  return {cards[position].info, number, cards[position].ordinal};
}

std::vector<FoundDevice> search_devices() {
  runtime::prepare();
  std::vector<FoundDevice> gpus;
  std::vector<FoundDevice> host;
  std::size_t nvidia_gpus = 0;
  for (int number = 0; number < omp_get_num_devices(); ++number) {
    const std::optional<DeviceKind> kind = runtime::ask_kind(number);
    if (!kind) continue;
    if (kind == DeviceKind::kNvidia) {
      gpus.push_back(describe_nvidia_gpu(number, nvidia_gpus++));
    } else if (kind != DeviceKind::kHost) {
      gpus.push_back({{*kind, kind == DeviceKind::kAmd ? "AMD GPU" : "OpenMP accelerator"}, number});
    } else if (host.empty()) {
      host.push_back({{*kind, "OpenMP host device", job_memory_bytes()}, number});
    } else {
      host.front().twins.push_back(number);
    }
  }
  std::ranges::sort(gpus, {}, [](const FoundDevice& gpu) { return std::pair(gpu.cuda_ordinal, gpu.number); });
  for (std::size_t i = 0; i < gpus.size(); ++i) gpus[i].info.gpu_number = static_cast<int>(i);
  if (const std::optional<int> initial = runtime::host_fallback(); initial && host.empty()) {
    host.push_back({{DeviceKind::kHost, "OpenMP host device (initial device)", job_memory_bytes()}, *initial});
  }
  gpus.insert(gpus.end(), host.begin(), host.end());
  if (!gpus.empty()) return gpus;
  throw DeviceError(
      "no OpenMP device runs kernels, as when OMP_TARGET_OFFLOAD is DISABLED; unset that, or use --backend reference");
}

}  // namespace

const std::vector<FoundDevice>& found_devices() {
  static const std::vector<FoundDevice> devices = search_devices();
  return devices;
}

}  // namespace twintrack::offload
