#include "twintrack/twintrack.hpp"

namespace twintrack::v1 {

std::string version() { return TWINTRACK_VERSION; }

}  // namespace twintrack::v1
