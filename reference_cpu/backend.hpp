// The serial reference backend.
#pragma once

#include <memory>

#include "shared/run/backend.hpp"

namespace twintrack::reference {

std::unique_ptr<Backend> open_backend();

}  // namespace twintrack::reference
