// Times one primitive on any executor.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "reference_cpu/executor/arena.hpp"
#include "reference_cpu/executor/output.hpp"
#include "shared/core/stopwatch.hpp"
#include "shared/core/views.hpp"

namespace twintrack::benchmarks {

enum class Primitive { kForEach, kReadBack, kUpload, kScan, kCompact, kSort };

/// Returns the seconds of one call among many in a row.
using PrimitiveTimer = std::function<double(Primitive, Index items)>;

/// The kernels are constexpr, which lets CUDA run them too.
struct Scramble {
  Index* values;

  constexpr void operator()(Index i) const {
    const Index mixed = i * 0x9E3779B1U;
    values[i] = (mixed ^ mixed >> 15U) * 0x85EBCA6BU;
  }
};

struct IsOdd {
  const Index* values;

  constexpr bool operator()(Index i) const { return values[i] % 2 == 1; }
};

template <class Executor>
double time_primitive(Executor& ex, Primitive primitive, Index items) {
  constexpr Index kCalls = 20;
  const std::vector<Index> on_host(primitive == Primitive::kUpload ? items : 0, 1);
  double seconds = 0;
  Output none;
  ex.run(items, none, [&] {
    auto* const values = ex.template allocate<Index>(items + 1);
    ex.for_each(items, Scramble{values});
    const Count word{0, ex.counter()};
    ex.read(word);
    const Stopwatch watch;
    for (Index call = 0; call < kCalls; ++call) {
      if (primitive == Primitive::kUpload) ex.upload(std::span(on_host));
      const Scratch scratch = ex.scratch();
      if (primitive == Primitive::kForEach) ex.for_each(items, Scramble{values});
      if (primitive == Primitive::kReadBack) ex.read(word);
      if (primitive == Primitive::kScan) ex.scan(values, items, kNone);
      if (primitive == Primitive::kCompact) ex.compact(items, IsOdd{values});
      if (primitive == Primitive::kSort) ex.sort(values, items, 32);
    }
    ex.read(word);
    seconds = watch.seconds() / kCalls;
  });
  return seconds;
}

}  // namespace twintrack::benchmarks
