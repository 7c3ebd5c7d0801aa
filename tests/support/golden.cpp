#include "tests/support/golden.hpp"

#include <boost/test/unit_test.hpp>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "tests/support/backends.hpp"

namespace twintrack::test {

void check_golden(const std::string& name, const Results& results) {
  std::ostringstream actual;
  for (const Table& table : results.tables) {
    actual << table.name << ' ' << std::dec << table.rows() << ' ' << std::hex << checksum({{table}}) << '\n';
  }
  const std::string path = TWINTRACK_SOURCE_DIR "/data/golden/" + name + ".txt";
  std::ostringstream expected;
  expected << std::ifstream(path).rdbuf();
  BOOST_CHECK_MESSAGE(expected.str() == actual.str(), path << " has\n"
                                                           << expected.str() << "but the run gave\n"
                                                           << actual.str());
  if (std::getenv("TWINTRACK_UPDATE_GOLDEN") != nullptr) std::ofstream(path) << actual.str();
}

}  // namespace twintrack::test
