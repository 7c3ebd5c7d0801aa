#include "validation/regress/baseline.hpp"

#include <algorithm>
#include <cmath>

#include "io/base/messages.hpp"
#include "shared/core/work_limit.hpp"
#include "validation/diff/diff.hpp"
#include "validation/scoring/track_source.hpp"

namespace twintrack::regress {
namespace {

using scoring::Better;
using scoring::Figure;

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  for (std::size_t first = 0, last = 0; first < text.size(); first = last + 1) {
    last = std::min(text.find('\n', first), text.size());
    if (last > first) lines.push_back(text.substr(first, last - first));
  }
  return lines;
}

/// Without findable particles, the number of tracks is the best sign of a loss.
Figure tracks_per_event(const scoring::Score& score) {
  const auto tracks = static_cast<double>(score.hits_per_track.count()), events = static_cast<double>(score.events);
  const double error = std::sqrt(std::max(tracks, 1.0));
  return {"tracks_per_event", tracks / events, scoring::Interval{(tracks - error) / events, (tracks + error) / events}};
}

verdict::Check judge_figure(const Figure& before, const Figure* now, double sigmas) {
  if (now == nullptr || !now->value || !now->interval) {
    return {"physics", before.name, false, fmt::format("was {:.4g}, and now has too few entries", *before.value)};
  }
  const double from = *before.value, to = *now->value;
  const double error =
      std::hypot(before.interval->high - before.interval->low, now->interval->high - now->interval->low) / 2;
  const double loss = now->better == Better::kHigher       ? from - to
                      : now->better == Better::kLower      ? to - from
                      : now->better == Better::kNearerZero ? std::abs(to) - std::abs(from)
                                                           : std::abs(to - from);
  if (from == to) return {"physics", before.name, true, fmt::format("{:.4g}, unchanged", to)};
  const char* const direction = now->better == Better::kNeither ? "apart" : loss > 0 ? "worse" : "better";
  return {"physics", before.name, loss <= sigmas * error,
          fmt::format("from {:.4g} to {:.4g}, {:.1f} sigma {}", from, to, std::abs(loss) / error, direction)};
}

}  // namespace

Baseline summarise_run(const std::string& events_path, const std::string& tracks_path,
                       const scoring::Profile& profile) {
  constexpr std::size_t kMostBlocks = 32;
  const io::TracksReader tracks(tracks_path, io::StageTables::kRead);
  const std::vector<std::int64_t>& ids = tracks.event_ids();
  if (ids.empty()) io::refuse("{} has no events, so there is nothing to check", events_path);

  Baseline baseline;
  baseline.method = tracks.method();
  baseline.build = tracks.provenance("build");
  baseline.device = tracks.provenance("device");
  baseline.input_checksum = tracks.provenance("input_checksum");
  const std::string detector = tracks.provenance("detector");
  std::vector<std::uint32_t> letters;
  for (const unsigned char letter : detector) letters.push_back(letter);
  baseline.detector_checksum = fmt::format("{:016x}", checksum_of_words(letters));
  baseline.settings = lines_of(without_work_limit(tracks.provenance("settings")));

  const std::size_t block = (ids.size() - 1) / kMostBlocks + 1;
  for (std::size_t first = 0; first < ids.size(); first += block) {
    const std::size_t last = std::min(first + block, ids.size()) - 1;
    baseline.blocks.push_back(first == last ? fmt::format("event {}", ids[first])
                                            : fmt::format("events {} to {}", ids[first], ids[last]));
  }
  Fingerprint fingerprint(block);
  for (std::size_t first = 0, last = 0; first < ids.size(); first = last) {
    last = tracks.end_of_part(first);
    fingerprint.add(tracks.read(first, last).results);
  }
  baseline.tables = fingerprint.tables();
  std::ranges::sort(baseline.tables, {},
                    [](const auto& table) { return std::pair(!table.name.starts_with("stages/"), table.name); });

  io::EventsReader events(events_path);
  const auto source = scoring::open_tracks(tracks_path, events, events_path);
  const scoring::Score score = scoring::score_file(events, *source, profile);
  baseline.profile = profile;
  baseline.figures.push_back(tracks_per_event(score));
  for (const Figure& figure : scoring::figures_of(score)) {
    if (figure.interval) baseline.figures.push_back(figure);
  }
  return baseline;
}

std::vector<verdict::Check> compare_bits(const Baseline& recorded, const Baseline& current) {
  std::vector<verdict::Check> checks;
  for (const TableFingerprint& now : current.tables) {
    verdict::Check& check = checks.emplace_back(verdict::Check{"bits", diff::stage_name(now.name), false, ""});
    check.group = now.name.starts_with("stages/") ? "stage" : "result";
    const TableFingerprint* const before = find_named(recorded.tables, now.name);
    if (before == nullptr) {
      check.detail = "the baseline does not have it";
      continue;
    }
    check.passed = before->checksums == now.checksums && before->rows == now.rows;
    const std::size_t block = std::ranges::mismatch(now.checksums, before->checksums).in1 - now.checksums.begin();
    check.detail =
        check.passed ? io::counted(now.rows, "row")
                     : fmt::format("differs first in {}; {} rows, and {} in the baseline",
                                   current.blocks[std::min(block, current.blocks.size() - 1)], now.rows, before->rows);
  }
  for (const TableFingerprint& before : recorded.tables) {
    if (find_named(current.tables, before.name) == nullptr) {
      checks.push_back({"missing", diff::stage_name(before.name), false, "only the baseline has it"});
    }
  }
  return checks;
}

std::vector<verdict::Check> compare_physics(const Baseline& recorded, const Baseline& current, double sigmas) {
  std::vector<verdict::Check> checks;
  checks.reserve(recorded.figures.size());
  const bool has_efficiency = find_named(recorded.figures, "efficiency") != nullptr;
  for (const Figure& before : recorded.figures) {
    const Figure* const now = find_named(current.figures, before.name);
    // A figure that has no better side would fail an improvement, so it judges only where efficiency cannot.
    if (has_efficiency && now != nullptr && now->better == Better::kNeither) continue;
    checks.push_back(judge_figure(before, now, sigmas));
  }
  return checks;
}

}  // namespace twintrack::regress
