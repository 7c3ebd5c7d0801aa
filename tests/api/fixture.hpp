// Events from the command's simulator, as the library's caller holds them.
#pragma once

#include <bit>

#include "tests/cli/shell.hpp"
#include "twintrack/twintrack.hpp"

namespace twintrack::test {

inline constexpr bool kHasOffload = TWINTRACK_HAS_OFFLOAD != 0;
inline constexpr const char* kSmallIts = "--detector alice-its --preset pp --frames 6";
inline constexpr const char* kSmallTpc = "--detector alice-tpc --dndeta 3";

struct Sample {
  v1::Detector detector;
  std::vector<v1::Event> events;
};

struct WithLibrary : InShell {
  static v1::Options on_reference() { return {.backend = v1::Backend::kReference}; }

  static Sample load(const std::string& path = "events.h5") {
    v1::EventsFile file(path);
    Sample sample{file.detector(), {}};
    for (std::size_t e = 0; e < file.size(); ++e) sample.events.push_back(file.read(e));
    return sample;
  }

  /// Also leaves them in events.h5.
  static Sample simulate(const std::string& options, int events = 2) {
    shell(fmt::format("twintrack simulate --events {} {} -o events.h5", events, options));
    return load();
  }

  /// Every value of every column, and the tracks' hit IDs.
  static std::vector<std::uint64_t> bits_of(const std::vector<v1::Result>& results) {
    std::vector<std::uint64_t> bits;
    for (const v1::Result& result : results) {
      for (const std::string& name : result.column_names()) {
        for (const double value : result.column(name).values) bits.push_back(std::bit_cast<std::uint64_t>(value));
      }
      for (const v1::Track& track : result.tracks())
        bits.insert(bits.end(), track.hit_ids.begin(), track.hit_ids.end());
    }
    return bits;
  }
};

/// `action` must throw a `Failure` whose message contains `part`.
template <class Failure = v1::InputError, class Action>
void check_throws(const Action& action, const std::string& part) {
  std::string message = "(accepted)";
  try {
    action();
  } catch (const Failure& error) {
    message = error.what();
  }
  check_contains(message, part);
}

}  // namespace twintrack::test
