#include "shared/core/stopwatch.hpp"

#include <chrono>

namespace twintrack {
namespace {

std::int64_t steady_nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

Stopwatch::Stopwatch() : start_(steady_nanoseconds()) {}

double Stopwatch::seconds() const { return static_cast<double>(steady_nanoseconds() - start_) * 1e-9; }

}  // namespace twintrack
