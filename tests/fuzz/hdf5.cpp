// The input is the bytes of an events or a tracks file.
#include <fstream>
#include <sstream>

#include "io/hdf5/layout.hpp"
#include "tests/fuzz/target.hpp"

namespace twintrack::fuzz {
namespace {

std::vector<std::string> hdf5_seeds() {
  std::vector<std::string> seeds;
  for (const char* kind : {"events", "tracks"}) {
    seeds.push_back((std::ostringstream() << std::ifstream(stored_file(kind), std::ios::binary).rdbuf()).str());
  }
  return seeds;
}

void run_hdf5(std::string_view input) {
  const std::string path = write_file(scratch("input.h5"), input);
  const bool is_events = io::read_format(io::hdf5::InputFile(path)).name == io::kEventsFormat.name;
  is_events ? read_events(path) : export_tracks(path);
}

}  // namespace

Target hdf5_target() { return {hdf5_seeds, run_hdf5}; }

}  // namespace twintrack::fuzz
