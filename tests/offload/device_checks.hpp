// Checks that run kernels of their own, and so are compiled for every device. Each throws on a failure.
#pragma once

#include "offload/discovery.hpp"

namespace twintrack::test {

void check_primitives_on(const offload::FoundDevice& found);

/// The maths functions give the host's bits.
void check_arithmetic_on(const offload::FoundDevice& found);

/// A long chain runs in order, with each kernel's arguments as they were at its launch.
void check_ordering_on(const offload::FoundDevice& found);

}  // namespace twintrack::test
