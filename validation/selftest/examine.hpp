// Examines an executor's device: its arithmetic, its primitives and the order of its work.
#pragma once

#include <array>
#include <bit>
#include <functional>
#include <utility>

#include "offload/probes.hpp"
#include "shared/event/publish.hpp"
#include "validation/selftest/findings.hpp"
#include "validation/selftest/primitive_checks.hpp"

namespace twintrack::selftest {

struct DescribeArithmetic {
  struct Row {
    float a, b, sum, product, quotient, root, fused, in_double, atan2, asin, log, exp, sin, cos;
    static constexpr auto columns() {
      return std::array{ColumnSpec::real("a"),        ColumnSpec::real("b"),      ColumnSpec::real("add"),
                        ColumnSpec::real("multiply"), ColumnSpec::real("divide"), ColumnSpec::real("sqrt"),
                        ColumnSpec::real("fma"),      ColumnSpec::real("double"), ColumnSpec::real("atan2"),
                        ColumnSpec::real("asin"),     ColumnSpec::real("log"),    ColumnSpec::real("exp"),
                        ColumnSpec::real("sin"),      ColumnSpec::real("cos")};
    }
  };
  const Index* random;  ///< random integers below 2^24

  /// Returns an argument from -4 to 4. It is exact, so no compiler flag can change it.
  float argument(Index i) const {
    return static_cast<float>(static_cast<std::int32_t>(random[i]) - (1 << 23)) * 0x1p-21F;
  }
  static Index event(Index /*row*/) { return 0; }
  Row operator()(Index i) const {
    const float a = argument(i), b = argument(i + 1), positive = math::max(math::abs(b), 0x1p-21F);
    const math::SinCos turn = math::sincos(a * 8);
    // The cancellation brings the last bits of the double into the float.
    const double wide = math::sqrt(double{positive}) / (double{a} + 5);
    return {a,
            b,
            a + b / 1024,
            a * b,
            a / positive,
            math::sqrt(positive),
            math::fma(a, b, a),
            static_cast<float>(wide - static_cast<float>(wide)),
            math::atan2(a, b),
            math::asin(a / 4),
            math::log(positive),
            math::exp(a * 16),
            turn.sin,
            turn.cos};
  }
};

struct MixStep {
  Index* values;
  Index step;

  void operator()(Index i) const { values[i] = values[i] * 31 + step; }
};

/// A long chain must run in order, with each kernel's arguments as they were at its launch.
template <class Executor>
void check_ordering(Executor& executor, Index size) {
  Index expected = 1;
  Index* const values = executor.filled(size, expected);
  for (Index step = 0; step < 200; ++step) {
    executor.for_each(size, MixStep{values, step});
    MixStep{&expected, step}(0);
  }
  expect(fetch(executor, values, size) == Indices(size, expected), "a chain of `nowait depend` tasks", size);
}

template <class Executor>
void examine_arithmetic(Executor& executor, Examination& examination) {
  constexpr Index kSamples = 100'000, kProbeCount = kProbes.size();
  const Indices random = random_keys<Index>(kSamples + 1, 1U << 24U);
  std::vector<float> operands;
  for (const Probe& probe : kProbes) operands.insert(operands.end(), {probe.a, probe.b, probe.c});
  Output output;
  Indices answers;
  executor.run(kSamples, output, [&] {
    auto* const bits = executor.template allocate<Index>(kProbeCount);
    executor.for_each(kProbeCount, EvaluateProbes{executor.upload(std::span<const float>(operands)), bits});
    answers = fetch(executor, bits, kProbeCount);
    publish(executor, "arithmetic", 1, kSamples, DescribeArithmetic{executor.upload(std::span(random))});
  });
  for (Index i = 0; i < kProbeCount; ++i) {
    const bool holds = answers[i] == std::bit_cast<Index>(kProbes[i].expected);
    examination.findings.push_back({kProbes[i].name, holds ? "" : kProbes[i].fault});
  }
  examination.arithmetic = output.results().tables.front();
}

/// Runs all checks on an executor. `largest` is the most items that a primitive gets.
template <class Executor>
Examination examine(Executor& executor, Index largest) {
  Examination examination;
  examine_arithmetic(executor, examination);
  const auto attempt = [&](const char* name, const std::function<void()>& check) {
    Finding& finding = examination.findings.emplace_back(Finding{name, ""});
    try {
      check();
    } catch (const WrongResult& failure) {
      finding.failure = failure.what();
    }
  };
  Output output;
  attempt("primitives", [&] { check_primitives(executor, largest); });
  attempt("ordering", [&] { executor.run(1000, output, [&] { check_ordering(executor, 1000); }); });
  return examination;
}

}  // namespace twintrack::selftest
