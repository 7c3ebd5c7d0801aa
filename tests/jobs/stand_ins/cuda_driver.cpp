// A stand-in for NVIDIA's driver, with which LLVM finds cards that compute nothing. TWINTRACK_TEST_CARDS lists each
// card's name, compute capability and GiB, between spaces; without a card, the driver does not start.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <string>
#include <vector>

#include "reference_cpu/executor/stream.hpp"

namespace {

struct Card {
  std::string name;
  int capability;
  std::size_t gibibytes;
};

const std::vector<Card>& cards() {
  static const auto* const all = [] {
    auto* const list = new std::vector<Card>;  // LLVM calls the driver until the very end
    std::istringstream words(std::getenv("TWINTRACK_TEST_CARDS"));
    for (Card card; words >> card.name >> card.capability >> card.gibibytes;) list->push_back(card);
    return list;
  }();
  return *all;
}

/// A context is its card's ordinal plus one.
thread_local std::intptr_t context = 0;
char any_handle = 0;

template <class T, class Value>
int give(T* to, Value value) {
  *to = static_cast<T>(value);
  return 0;
}

}  // namespace

extern "C" {

int cuInit(unsigned) { return cards().empty() ? 803 : 0; }
int cuGetErrorString(int, const char** words) { return give(words, "driver mismatch"); }
int cuDeviceGetCount(int* count) { return give(count, cards().size()); }
int cuDeviceGet(int* card, int ordinal) { return give(card, ordinal); }
int cuDeviceGetName(char* name, int size, int card) {
  return std::snprintf(name, size, "%s", cards()[card].name.c_str()) < 0;
}
int cuDeviceTotalMem(std::size_t* bytes, int card) { return give(bytes, cards()[card].gibibytes << 30U); }
int cuDeviceGetAttribute(int* value, int attribute, int card) {
  const int capability = cards()[card].capability;
  return give(value, attribute == 75   ? capability / 10
                     : attribute == 76 ? capability % 10
                     : attribute == 10 ? 32
                                       : 1024);
}
int cuFuncGetAttribute(int* value) { return give(value, 1024); }
int cuDevicePrimaryCtxGetState(int, unsigned* flags, int* is_active) { return give(flags, 0) + give(is_active, 1); }
int cuDevicePrimaryCtxRetain(std::intptr_t* own, int card) { return give(own, card + 1); }
int cuCtxSetCurrent(std::intptr_t own) { return give(&context, own); }

int cuMemAllocHost(void** block, std::size_t bytes) { return give(block, std::calloc(bytes, 1)); }
int cuMemAlloc(std::intptr_t** block, std::size_t bytes) {
  auto* const header = static_cast<std::intptr_t*>(std::calloc(bytes + 16, 1));
  return give(header, context - 1) + give(block, header + 2);
}
int cuPointerGetAttribute(int* card, int, const std::intptr_t* block) { return give(card, block[-2]); }
int cuModuleGetGlobal(void**, std::size_t*, void*, const char*) { return 500; }
int cuMemcpyHtoDAsync(void* to, const void* from, std::size_t bytes) { return std::memcpy(to, from, bytes) == nullptr; }
/// Only the question of what a device is gets an answer.
int cuMemcpyDtoHAsync(void* to, const void* from, std::size_t bytes) {
  constexpr twintrack::DeviceKind kKind = twintrack::DeviceKind::kNvidia;
  return std::memcpy(to, bytes == sizeof(kKind) ? &kKind : from, bytes) == nullptr;
}

int give_handle(void** handle) { return give(handle, &any_handle); }
int succeed() { return 0; }
}
