#include "tests/offload/device_checks.hpp"

#include <array>
#include <bit>

#include "offload/device.hpp"
#include "shared/math/functions.hpp"
#include "tests/support/primitive_checks.hpp"

namespace twintrack::test {
namespace {

struct OnDevice {
  explicit OnDevice(const offload::FoundDevice& found)
      : device(found.number, found.info.is_gpu(), offload::found_devices().back().number) {}

  MemoryBudget budget;
  offload::Device device;
  offload::Executor executor{device, budget};
  Results results;
};

struct Evaluate {
  static constexpr Index kFunctions = 10;
  const Index* random;
  Index* bits;

  void operator()(Index i) const {
    const float a = static_cast<float>(random[i]) * 1e-6F - 4, b = static_cast<float>(random[i + 1]) * 1e-6F - 4.1F;
    const math::SinCos turn = math::sincos(a * 7);
    const std::array<float, kFunctions> values{
        a / (b * b + 1e-3F),      math::sqrt(math::abs(a)), a * b + a, math::atan2(a, b), math::asin(a / 4),
        math::log(b * b + 1e-9F), math::exp(a * b),         turn.sin,  turn.cos,          a * 1e-20F * (b * 1e-20F)};
    for (Index f = 0; f < kFunctions; ++f) bits[i * kFunctions + f] = std::bit_cast<Index>(values[f]);
  }
};

struct Mix {
  Index* values;
  Index step;

  void operator()(Index i) const { values[i] = values[i] * 31 + step; }
};

}  // namespace

void check_primitives_on(const offload::FoundDevice& found) {
  OnDevice on(found);
  check_primitives(on.executor, found.info.is_gpu() ? 3'000'017 : 150'001);
}

void check_arithmetic_on(const offload::FoundDevice& found) {
  constexpr Index kSamples = 200'000;
  const Indices random = random_keys<Index>(kSamples + 1, 8'000'000);
  Indices expected(std::size_t{kSamples} * Evaluate::kFunctions);
  for (Index i = 0; i < kSamples; ++i) Evaluate{random.data(), expected.data()}(i);

  OnDevice on(found);
  on.executor.run(kSamples, on.results, [&] {
    auto* const bits = on.executor.allocate<Index>(expected.size());
    on.executor.for_each(kSamples, Evaluate{on.executor.upload(std::span(random)), bits});
    expect(fetch(on.executor, bits, kSamples * Evaluate::kFunctions) == expected, "arithmetic", kSamples);
  });
}

void check_ordering_on(const offload::FoundDevice& found) {
  constexpr Index kItems = 1000;
  OnDevice on(found);
  on.executor.run(kItems, on.results, [&] {
    Index expected = 1;
    Index* const values = on.executor.filled(kItems, expected);
    for (Index step = 0; step < 200; ++step) {
      on.executor.for_each(kItems, Mix{values, step});
      Mix{&expected, step}(0);
    }
    expect(fetch(on.executor, values, kItems) == Indices(kItems, expected), "a chain", kItems);
  });
}

}  // namespace twintrack::test
