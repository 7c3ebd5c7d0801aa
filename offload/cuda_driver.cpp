#include "offload/cuda_driver.hpp"

#include <dlfcn.h>

#include <array>
#include <cstring>

namespace twintrack::offload::cuda_driver {
namespace {

constexpr int kAbsent = -1;

/// Calls a function of the driver and returns its status: 0 on success, or kAbsent if there is no such driver or
/// function.
template <class... Arguments>
int status_of(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* const function = driver != nullptr ? dlsym(driver, name) : nullptr;
  return function != nullptr ? reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) : kAbsent;
}

template <class... Arguments>
bool call(const char* name, Arguments... arguments) {
  return status_of(name, arguments...) == 0;
}

/// Calls a function of the driver in the card's primary context, which OpenMP uses too.
template <class... Arguments>
void call_on(int ordinal, const char* name, Arguments... arguments) {
  int device = 0;
  void* context = nullptr;
  if (!call("cuDeviceGet", &device, ordinal) || !call("cuDevicePrimaryCtxRetain", &context, device)) return;
  if (call("cuCtxPushCurrent_v2", context)) {
    call(name, arguments...);
    call("cuCtxPopCurrent_v2", &context);
  }
  call("cuDevicePrimaryCtxRelease_v2", device);
}

/// Returns the newest image that runs on a card, or 0. An image also runs on the later cards of its generation.
int image_for(int major, int minor) {
  for (int image = 10 * major + minor; image >= 10 * major; --image) {
    if (std::strstr(TWINTRACK_GPU_IMAGES, std::string("sm_").append(std::to_string(image)).c_str()) != nullptr)
      return image;
  }
  return 0;
}

Card describe_card(int ordinal, int device) {
  constexpr int kMajorCapability = 75, kMinorCapability = 76;
  DeviceInfo info{DeviceKind::kNvidia, "NVIDIA GPU"};
  std::array<char, 256> name{};
  if (call("cuDeviceGetName", name.data(), static_cast<int>(name.size()), device)) info.name = name.data();
  call("cuDeviceTotalMem_v2", &info.memory_bytes, device);
  std::array<char, 16> uuid{};
  if (call("cuDeviceGetUuid_v2", uuid.data(), device)) info.uuid.assign(uuid.begin(), uuid.end());
  int major = 0, minor = 0;
  call("cuDeviceGetAttribute", &major, kMajorCapability, device);
  call("cuDeviceGetAttribute", &minor, kMinorCapability, device);
  return {info, ordinal, 10 * major + minor, image_for(major, minor)};
}

}  // namespace

std::vector<Card> list_cards() {
  int count = 0;
  if (!call("cuInit", 0U) || !call("cuDeviceGetCount", &count)) return {};
  std::vector<Card> cards;
  cards.reserve(count);
  for (int ordinal = 0, device = 0; ordinal < count && call("cuDeviceGet", &device, ordinal); ++ordinal)
    cards.push_back(describe_card(ordinal, device));
  return cards;
}

std::string start_failure() {
  constexpr int kOnlyAStub = 34, kNoCard = 100;
  const int status = status_of("cuInit", 0U);
  if (status == 0 || status == kAbsent || status == kOnlyAStub || status == kNoCard) return "";
  const char* words = nullptr;
  return call("cuGetErrorString", status, &words) ? words : std::to_string(status);
}

std::optional<int> owner_of(const void* on_device) {
  constexpr int kDeviceOrdinal = 9;
  int ordinal = 0;
  return call("cuPointerGetAttribute", &ordinal, kDeviceOrdinal, on_device) ? std::optional(ordinal) : std::nullopt;
}

void spin_while_waiting(int ordinal) {
  constexpr unsigned kScheduleYield = 2;
  int device = 0;
  if (call("cuDeviceGet", &device, ordinal)) call("cuDevicePrimaryCtxSetFlags_v2", device, kScheduleYield);
}

void pin(int ordinal, void* block, std::size_t bytes) { call_on(ordinal, "cuMemHostRegister_v2", block, bytes, 0U); }

void unpin(int ordinal, void* block) { call_on(ordinal, "cuMemHostUnregister", block); }

}  // namespace twintrack::offload::cuda_driver
