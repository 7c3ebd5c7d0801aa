// The serial reference backend.
#pragma once

#include <memory>

#include "reference_cpu/executor/stream.hpp"

namespace twintrack::reference {

std::unique_ptr<Backend> open_backend();

}  // namespace twintrack::reference
