#include "io/hdf5/fletcher.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace twintrack::io::hdf5 {
namespace {

/// Reduces a sum modulo 65535 as HDF5 does: a positive multiple gives 65535, and only 0 gives 0.
std::uint32_t reduced(std::uint64_t sum) { return sum == 0 ? 0 : static_cast<std::uint32_t>((sum - 1) % 65535 + 1); }

constexpr std::size_t kLanes = 32;       // words that are summed side by side, in vector registers
constexpr std::size_t kMostSteps = 256;  // a lane's weighted sum then fits 32 bits

}  // namespace

FletcherShare FletcherShare::of(std::span<const std::byte> bytes, std::uint64_t bytes_after) {
  constexpr std::size_t kStepBytes = 2 * kLanes;
  std::uint64_t plain = 0, weighted = 0;
  while (const std::size_t steps = std::min(bytes.size() / kStepBytes, kMostSteps)) {
    std::array<std::uint32_t, kLanes> sums{}, sums_of_sums{};
    for (std::size_t step = 0; step < steps; ++step) {
      std::array<std::uint16_t, kLanes> words;
      std::memcpy(words.data(), bytes.data() + step * kStepBytes, kStepBytes);
      for (std::size_t lane = 0; lane < kLanes; ++lane) sums_of_sums[lane] += sums[lane] += words[lane];
    }
    weighted += plain * steps * kLanes;
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      plain += sums[lane];
      weighted += kLanes * sums_of_sums[lane] - lane * sums[lane];
    }
    plain = reduced(plain);
    weighted = reduced(weighted);
    bytes = bytes.subspan(steps * kStepBytes);
  }
  for (std::size_t i = 0; i < bytes.size(); i += 2) {
    std::uint16_t word = 0;
    std::memcpy(&word, bytes.data() + i, std::min<std::size_t>(bytes.size() - i, 2));
    weighted += plain += word;
  }
  weighted += plain * ((bytes_after + 1) / 2);  // a last odd byte counts as a word
  // HDF5's words are big-endian. Modulo 65535, swapping a word's bytes multiplies it by 256.
  constexpr std::uint64_t kSwap = std::endian::native == std::endian::little ? 256 : 1;
  return {reduced(kSwap * reduced(plain)), reduced(kSwap * reduced(weighted))};
}

FletcherShare& FletcherShare::operator+=(const FletcherShare& other) {
  plain = reduced(std::uint64_t{plain} + other.plain);
  weighted = reduced(std::uint64_t{weighted} + other.weighted);
  return *this;
}

}  // namespace twintrack::io::hdf5
