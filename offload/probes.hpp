// Test expressions that reveal a device whose arithmetic does not follow IEEE 754.
#pragma once

#include <array>
#include <bit>

#include "shared/core/types.hpp"

namespace twintrack {

/// An expression whose exact value one compiler flag or processor mode changes.
struct Probe {
  const char* name;
  float a, b, c;
  float expected;
  const char* fault;
};

inline constexpr std::array kProbes{
    Probe{"contraction", 1 + 0x1p-12F, 1 + 0x1p-12F, -(1 + 0x1p-11F), 0,
          "a * b + c is fused; build with -ffp-contract=off (nvcc: -fmad=false)"},
    Probe{"denormals", 0x1p-130F, 0, 0.5F, 0x1p-131F,
          "denormals are flushed to zero; remove -ffast-math, -fgpu-flush-denormals-to-zero and -fdenormal-fp-math"},
    Probe{"reassociation", 0x1p24F, 1, 0, 0, "(a + b) - a is reordered; remove -ffast-math and -fassociative-math"},
    Probe{"reciprocals", 5, 0, 0, 0x1.aaaaaap0F,
          "a / 3 is not rounded correctly; remove -ffast-math and -freciprocal-math"},
    Probe{"signed zeros", -0.0F, 0, 0, 0, "-0 + 0 is not +0; remove -ffast-math and -fno-signed-zeros"}};

/// Item i evaluates probe i. The operands come from memory, so that the compiler cannot fold them.
struct EvaluateProbes {
  const float* operands;
  Index* bits;

  void operator()(Index i) const {
    const float a = operands[3 * i], b = operands[3 * i + 1], c = operands[3 * i + 2];
    const float value = i == 0 ? a * b + c : i == 1 ? a * c : i == 2 ? (a + b) - a : i == 3 ? a / 3 : a + 0.0F;
    bits[i] = std::bit_cast<Index>(value);
  }
};

}  // namespace twintrack
