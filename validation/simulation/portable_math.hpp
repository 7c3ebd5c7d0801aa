// Elementary functions in double precision, good to about 1e-15. Unlike those of libm they have the same bits on every
// machine, as they use only + - * / and the square root.
#pragma once

namespace twintrack::simulation::portable {

/// For a positive, normal x.
double log(double x);
/// For |x| < 700.
double exp(double x);
double atan(double x);

struct SinCos {
  double sin;
  double cos;
};
/// For |angle| < 1e6.
SinCos sincos(double angle);

}  // namespace twintrack::simulation::portable
