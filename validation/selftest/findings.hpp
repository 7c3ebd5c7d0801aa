// What examining a device gives.
#pragma once

#include <string>
#include <vector>

#include "shared/event/results.hpp"

namespace twintrack::selftest {

struct Finding {
  std::string name;
  std::string failure;  ///< empty if the check passed
};

struct Examination {
  std::vector<Finding> findings;
  /// The arguments "a" and "b", and a column for each operation and function. Only golden checksums can judge these.
  Table arithmetic;
};

}  // namespace twintrack::selftest
