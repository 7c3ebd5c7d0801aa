// The serial reference backend.
#pragma once

#include <memory>

#include "shared/run/backend.hpp"
#include "shared/selftest/findings.hpp"

namespace twintrack::reference {

std::unique_ptr<Backend> open_backend();

selftest::Examination examine_device();

}  // namespace twintrack::reference
