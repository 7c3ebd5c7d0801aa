#pragma once

#include "reference_cpu/executor/stream.hpp"
#include "validation/selftest/findings.hpp"

namespace twintrack::test {

/// Examines the standard Device on OpenMP's device `number`. `as_gpu` treats any device as it would a GPU.
selftest::Examination examine_standard_device(int number, bool as_gpu, const StreamOptions& options = {});

}  // namespace twintrack::test
