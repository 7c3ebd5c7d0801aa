// The elementary functions of the kernels. They use only operations that IEEE 754 rounds correctly, so every
// processor and compiler gives the same bits. docs/determinism.md states their errors.
// The coefficients interpolate each function at the Chebyshev nodes of its reduced range.
#pragma once

#include <bit>
#include <cstdint>

namespace twintrack::math {

inline constexpr float kPi = 3.14159265358979323846F;
inline constexpr float kHalfPi = kPi / 2;
inline constexpr float kTwoPi = kPi * 2;

inline float sqrt(float x) { return __builtin_sqrtf(x); }
inline double sqrt(double x) { return __builtin_sqrt(x); }
/// a * b + c, rounded once.
inline float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline float abs(float x) { return __builtin_fabsf(x); }
inline float copysign(float magnitude, float sign) { return __builtin_copysignf(magnitude, sign); }

/// Unlike fmin and fmax, these treat signed zeros alike everywhere. A NaN in `a` gives `b`.
template <class T>
constexpr T min(T a, T b) {
  return a < b ? a : b;
}
template <class T>
constexpr T max(T a, T b) {
  return a > b ? a : b;
}
/// Limits x to [low, high]. A NaN gives `low`, so the result is always safe to convert to an integer.
template <class T>
constexpr T clamp(T x, T low, T high) {
  return min(max(x, low), high);
}

constexpr float square(float x) { return x * x; }
inline float hypot(float x, float y) { return sqrt(fma(x, x, y * y)); }
inline bool is_finite(float x) { return (std::bit_cast<std::uint32_t>(x) & 0x7F800000U) != 0x7F800000U; }

/// The bin of `x` among `bins` bins of width 1 that start at 0; values outside fall into the end bins.
inline std::uint32_t clamped_bin(float x, std::uint32_t bins) {
  return static_cast<std::uint32_t>(clamp(x, 0.0F, static_cast<float>(bins - 1)));
}

/// An integer that sorts as `x` does, with -0 below +0.
constexpr std::uint32_t ordered_bits(float x) {
  const auto bits = std::bit_cast<std::uint32_t>(x);
  return (bits & 0x80000000U) != 0 ? ~bits : bits | 0x80000000U;
}

/// c0 + c1 x + c2 x^2 + ...
template <class... Higher>
inline float polynomial(float x, float c0, Higher... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return c0;
  } else {
    return fma(polynomial(x, higher...), x, c0);
  }
}

/// Brings an angle in (-3 pi, 3 pi) into [-pi, pi].
inline float wrap_angle(float angle) {
  if (angle > kPi) return angle - kTwoPi;
  return angle < -kPi ? angle + kTwoPi : angle;
}

/// Returns an angle in [-pi, pi] for finite arguments. atan2(0, 0) is 0, and a y of -0 counts as +0.
inline float atan2(float y, float x) {
  const float large = max(abs(x), abs(y));
  if (large == 0) return 0;
  const float t = min(abs(x), abs(y)) / large;
  const float t2 = t * t;
  float angle = fma(polynomial(t2, -3.333333e-1F, 1.999974e-1F, -1.4278568e-1F, 1.10337645e-1F, -8.65688e-2F,
                               6.250169e-2F, -3.587154e-2F, 1.3507771e-2F, -2.3869972e-3F) *
                        t2,
                    t, t);
  if (abs(y) > abs(x)) angle = kHalfPi - angle;
  if (x < 0) angle = kPi - angle;
  return y < 0 ? -angle : angle;
}

/// Returns asin(x) / x for |x| <= 1/2, given x^2.
inline float asin_ratio(float x2) {
  return fma(polynomial(x2, 1.6666673e-1F, 7.498855e-2F, 4.500138e-2F, 2.6554542e-2F, 3.8085025e-2F), x2, 1.0F);
}

/// Arguments beyond +-1 count as +-1.
inline float asin(float x) {
  const float size = min(abs(x), 1.0F);
  if (size <= 0.5F) return x * asin_ratio(x * x);
  const float half_gap = (1 - size) * 0.5F;
  return copysign(fma(-2 * sqrt(half_gap), asin_ratio(half_gap), kHalfPi), x);
}

struct SinCos {
  float sin;
  float cos;
};

/// The result is accurate for |angle| <= 1000.
inline SinCos sincos(float angle) {
  constexpr float kHalfPiRest = -4.37113900e-8F;  // pi/2 - kHalfPi
  const float turns = clamp(angle * (2 / kPi), -1e6F, 1e6F);
  const auto quadrant = static_cast<std::int32_t>(turns + copysign(0.5F, turns));
  const auto whole = static_cast<float>(quadrant);
  const float r = fma(-whole, kHalfPiRest, fma(-whole, kHalfPi, angle));
  const float r2 = r * r;
  const float s = fma(polynomial(r2, -1.6666664e-1F, 8.332742e-3F, -1.9586606e-4F) * r2, r, r);
  const float c = fma(polynomial(r2, -5.e-1F, 4.166665e-2F, -1.3887576e-3F, 2.4462075e-5F), r2, 1.0F);
  const SinCos turned = (quadrant & 1) != 0 ? SinCos{c, -s} : SinCos{s, c};
  return (quadrant & 2) != 0 ? SinCos{-turned.sin, -turned.cos} : turned;
}

/// The natural logarithm of a positive, normal number.
inline float log(float x) {
  constexpr std::uint32_t kSqrtHalfBits = 0x3F3504F3U;
  constexpr float kLn2 = 0.693147180559945309F;
  // x = 2^exponent * m, with m in [sqrt(1/2), sqrt(2)).
  const std::uint32_t shifted = std::bit_cast<std::uint32_t>(x) - kSqrtHalfBits;
  const auto exponent = static_cast<float>(static_cast<std::int32_t>(shifted) >> 23);
  const auto m = std::bit_cast<float>((shifted & 0x007FFFFFU) + kSqrtHalfBits);
  const float s = (m - 1) / (m + 1);
  const float s2 = s * s;
  return fma(exponent, kLn2, fma(polynomial(s2, 6.6666687e-1F, 3.9988732e-1F, 2.9582158e-1F) * s2, s, 2 * s));
}

/// Arguments beyond +-87 count as +-87, which keeps the result normal.
inline float exp(float x) {
  constexpr float kLn2 = 0.693147182464599609F;
  constexpr float kLn2Rest = -1.90465430e-9F;
  const float bounded = clamp(x, -87.0F, 87.0F);
  const auto exponent = static_cast<std::int32_t>(fma(bounded, 1 / kLn2, copysign(0.5F, bounded)));
  const auto whole = static_cast<float>(exponent);
  const float r = fma(-whole, kLn2Rest, fma(-whole, kLn2, bounded));
  const float scale = std::bit_cast<float>(static_cast<std::uint32_t>(exponent + 127) << 23U);
  return fma(polynomial(r, 1.e+0F, 5.e-1F, 1.6666505e-1F, 4.1666463e-2F, 8.369237e-3F, 1.3933751e-3F), r, 1.0F) * scale;
}

}  // namespace twintrack::math
