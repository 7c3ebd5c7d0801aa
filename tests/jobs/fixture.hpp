// Events, their tracks from one undisturbed process, and ways to disturb a run.
#pragma once

#include <nlohmann/json.hpp>

#include "tests/cli/shell.hpp"

namespace twintrack::test {

struct WithJob : InShell {
  static constexpr std::size_t kEvents = 240;
  static inline const std::string kRun = "twintrack run its events.h5 -o tracks.h5 ";
  static inline const std::string kSerialRun = kRun + "--backend reference ";

  WithJob() {
    // Made once, as each test needs the same.
    static const auto files = [] {
      shell(
          fmt::format("twintrack simulate --detector alice-its --frames 1 --dndeta 2 --events {} -o events.h5 && "
                      "twintrack run its events.h5 -o expected.h5 --backend reference",
                      kEvents));
      return std::pair(read("events.h5"), read("expected.h5"));
    }();
    write("events.h5", files.first);
    write("expected.h5", files.second);
  }

  static void check_tracks_are_expected() {
    const std::string verdict = shell("twintrack diff expected.h5 tracks.h5");
    BOOST_TEST(verdict.starts_with("identical"), verdict);
    BOOST_TEST(verdict.find("warning") == std::string::npos, verdict);
  }

  static nlohmann::json timing() { return nlohmann::json::parse(read("timing.json")); }

  /// A line that signals the process in the file `pid` once it has logged some events into the pipe `log`. The process
  /// cannot finish first, as the rest of its log does not fit into the pipe. It has logged about 25 events by then, and
  /// at most 8 of them can still be on their way to the file.
  static std::string signal_midway(const std::string& signal) {
    return fmt::format("exec 3<log; head -c 50000 <&3 >/dev/null; kill -{} $(cat pid); wait $!", signal);
  }
  /// A program that runs `command` for signal_midway.
  static std::string logging(const std::string& command) {
    shell("rm -f log; mkfifo log");
    return fmt::format("sh -c 'echo $$ >pid; exec {} --batch 1 --verbose 2>log'", command);
  }

  /// The events that a resumed run took from its checkpoint, by its messages.
  static std::size_t resumed_events(const std::string& messages) {
    const std::string_view lead = "resuming after ";
    const std::size_t at = messages.find(lead);
    return at == std::string::npos ? 0 : std::stoul(messages.substr(at + lead.size()));
  }
};

}  // namespace twintrack::test
