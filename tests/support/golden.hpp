// Checksums that every compiler, backend and machine must reproduce.
#pragma once

#include <string>

#include "shared/event/results.hpp"

namespace twintrack::test {

/// Compares each table's rows and checksum with data/golden/NAME.txt. After a deliberate change of the physics,
/// run the tests with TWINTRACK_UPDATE_GOLDEN=1: that rewrites the file, and still fails.
void check_golden(const std::string& name, const Results& results);

}  // namespace twintrack::test
