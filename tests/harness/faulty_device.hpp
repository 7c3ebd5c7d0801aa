// Runs the command with a stand-in for the offload library.
#pragma once

#include "tests/cli/shell.hpp"

namespace twintrack::test {

/// Starts with the events 0, 1 and 2 in e.h5.
struct WithFaultyDevice : InShell {
  WithFaultyDevice() { shell("twintrack simulate --detector trackml --events 3 --dndeta 0.4 -o e.h5"); }

  static std::string planted(const std::string& fault, const std::string& arguments, int status = 1) {
    return shell(fmt::format("TWINTRACK_FAULT='{}' LD_LIBRARY_PATH='{}/planted' twintrack {}", fault,
                             TWINTRACK_FAULTY_DEVICES, arguments),
                 status);
  }

  static std::string contracted(const std::string& arguments) {
    return shell(fmt::format("LD_LIBRARY_PATH='{}/contracted' twintrack {}", TWINTRACK_FAULTY_DEVICES, arguments), 1);
  }
};

}  // namespace twintrack::test
