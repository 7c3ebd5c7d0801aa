#include "validation/simulation/hepmc.hpp"

#include <fstream>
#include <sstream>

#include "tests/fuzz/target.hpp"
#include "validation/simulation/hepmc_text.hpp"

namespace twintrack::fuzz {
namespace {

std::vector<std::string> hepmc_seeds() {
  const auto read = [](const char* path) {
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return text.str();
  };
  return {read(TWINTRACK_SOURCE_DIR "/tests/sources/decays.hepmc3"),
          read(TWINTRACK_SOURCE_DIR "/tests/sources/decays.hepmc2")};
}

void run_hepmc(std::string_view input) {
  const std::string path = write_file(scratch("events.hepmc"), input);
#if TWINTRACK_HAS_HEPMC3
  simulation::Random random(1);
  for (const auto source = simulation::open_hepmc(path); !source->at_end();) source->next(random);
#else
  for (simulation::HepmcText text(path); !text.at_end();) text.next();
#endif
}

}  // namespace

Target hepmc_target() { return {hepmc_seeds, run_hepmc}; }

}  // namespace twintrack::fuzz
