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

/// Collects the efficiency and fake rate in pT, eta and phi. Occupancy is left out, as whole events share its bins.
std::vector<BinnedShares> binned_shares(const scoring::Score& score) {
  std::vector<BinnedShares> all;
  for (const scoring::Axis& axis : std::span(score.axes).first(3)) {
    BinnedShares efficiency{fmt::format("efficiency_{}", axis.name), {}, axis.edges};
    BinnedShares fake{fmt::format("fake_{}", axis.name), {}, axis.edges};
    for (const scoring::Bin& bin : std::span(axis.bins).first(axis.bins.size() - 1)) {
      efficiency.shares.push_back(bin.turn_on.total > 0 ? bin.turn_on : bin.efficiency);
      fake.shares.push_back(bin.fake);
    }
    all.insert(all.end(), {efficiency, fake});
  }
  return all;
}

std::vector<NamedCounts> paired_counts(const scoring::Score& score) {
  using namespace scoring::paired;
  if (!score.has_truth) return {{"tracks", score.paired[kTracks]}, {"track_hits", score.paired[kTrackHits]}};
  return {{"findable_found", score.paired[kFound], Better::kHigher},
          {"others_found", score.paired[kOthersFound], Better::kHigher},
          {"hits_found", score.paired[kHitsFound], Better::kHigher},
          {"fakes", score.paired[kFakes], Better::kLower},
          {"clones", score.paired[kClones], Better::kLower}};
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
  const auto source = scoring::open_tracks({tracks_path}, events);
  const scoring::Score score = scoring::score_file(events, *source, profile);
  baseline.profile = profile;
  baseline.figures.push_back(tracks_per_event(score));
  for (const Figure& figure : scoring::figures_of(score)) {
    if (figure.interval && !figure.name.ends_with("_tails")) baseline.figures.push_back(figure);
  }
  std::ranges::copy_if(scoring::pull_figures_of(score), std::back_inserter(baseline.pulls),
                       [](const Figure& figure) { return figure.interval.has_value(); });
  if (score.has_truth) baseline.bins = binned_shares(score);
  baseline.paired = paired_counts(score);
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

}  // namespace twintrack::regress
