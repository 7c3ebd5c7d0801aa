// How often `regress --by physics` fails between baselines that differ only in the seed of their events.
#include <fmt/core.h>

#include <map>

#include "io/tracks/reader.hpp"
#include "validation/regress/baseline.hpp"

int main(int argc, char** argv) try {
  using namespace twintrack;
  if (argc < 5 || argc % 2 == 0) throw std::invalid_argument("usage: benchmark_false_alarms (EVENTS.h5 TRACKS.h5)...");
  std::vector<regress::Baseline> runs;
  runs.reserve(argc / 2);
  for (int i = 1; i < argc; i += 2)
    runs.push_back(
        regress::summarise_run(argv[i], argv[i + 1], scoring::default_profile(io::TracksReader(argv[i + 1]).method())));
  std::map<std::string, double> failures;
  for (const regress::Baseline& recorded : runs) {
    for (const regress::Baseline& current : runs) {
      const verdict::Checklist list{"", {}, regress::compare_physics(recorded, current, 3, false)};
      for (const verdict::Check& check : list.checks)
        failures[fmt::format("{} {}", check.group, check.name)] += check.passed ? 0 : 1;
      failures["any check"] += list.passed() ? 0 : 1;
    }
  }
  const auto pairs = static_cast<double>(runs.size() * (runs.size() - 1));
  for (const auto& [check, count] : failures) fmt::print("{:<36}{:.4f}\n", check, count / pairs);
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
