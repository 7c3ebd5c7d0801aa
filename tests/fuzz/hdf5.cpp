// The input is the bytes of an events or a tracks file.
//
// A file on which the HDF5 library itself fails ends the process quietly, and is kept as FOLDER/library-PID.h5. In
// libFuzzer's fork mode the search goes on, and scripts/fuzz then gives those files to the real command.
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <sstream>

#include "io/hdf5/layout.hpp"
#include "io/hdf5/library_guard.hpp"
#include "tests/fuzz/target.hpp"

namespace twintrack::fuzz {
namespace {

std::string input_path, kept_path;

void keep_input_and_exit(const char* /*subject*/, const char* /*fault*/) {
  std::rename(input_path.c_str(), kept_path.c_str());
  _exit(0);
}

std::vector<std::string> hdf5_seeds() {
  std::vector<std::string> seeds;
  for (const char* kind : {"events", "tracks"}) {
    seeds.push_back((std::ostringstream() << std::ifstream(stored_file(kind), std::ios::binary).rdbuf()).str());
  }
  return seeds;
}

void run_hdf5(std::string_view input) {
  write_file(input_path, input);
  const bool is_events = io::read_format(io::hdf5::InputFile(input_path)).name == io::kEventsFormat.name;
  is_events ? read_events(input_path) : export_tracks(input_path);
}

void guard_library() {
  kept_path = scratch("library-" + std::to_string(getpid()) + ".h5");
  io::hdf5::guard_library_calls(keep_input_and_exit);
}

}  // namespace

Target hdf5_target() {
  input_path = scratch("input.h5");
  return {hdf5_seeds, run_hdf5, guard_library};
}

/// AddressSanitizer sees the library's calls of memcpy and malloc, and calls this before it reports one.
extern "C" void __asan_on_error() {  // NOLINT(bugprone-reserved-identifier)
  io::hdf5::report_crash_in_library_call();
}

}  // namespace twintrack::fuzz
