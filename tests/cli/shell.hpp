// Runs the built command, whose path is TWINTRACK_COMMAND, in a folder of the test's own.
#pragma once

#include <fmt/core.h>
#include <sys/wait.h>

#include "tests/io/helpers.hpp"

namespace twintrack::test {

struct InShell : InScratchFolder {
  /// Runs a shell line in which `twintrack` is the built command. Returns what it printed on both streams.
  static std::string shell(const std::string& line, int expected_status = 0) {
    const auto folder = std::filesystem::path(TWINTRACK_COMMAND).parent_path().string();
    std::FILE* pipe = popen(fmt::format("export PATH='{}':\"$PATH\" TMPDIR=.; ({}) 2>&1", folder, line).c_str(), "r");
    std::string output;
    for (int c = std::fgetc(pipe); c != EOF; c = std::fgetc(pipe)) output += static_cast<char>(c);
    const int status = pclose(pipe);
    BOOST_CHECK_MESSAGE(WEXITSTATUS(status) == expected_status,
                        line << " gave exit " << WEXITSTATUS(status) << ": " << output);
    return output;
  }
};

}  // namespace twintrack::test
