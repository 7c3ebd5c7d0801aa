// Simulated events and jobs for the built-in TrackML detectors.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "shared/core/types.hpp"
#include "tests/support/its_fixture.hpp"

namespace twintrack::test {

using Assignments = std::vector<std::string>;
using HitList = std::vector<Index>;

inline Job seeding_job(const char* method, const Assignments& assignments = {}, const char* detector = "trackml") {
  const io::Description description = io::load_description(detector);
  return {description.detector, io::load_settings(method, description, {"", assignments})};
}

inline const Detector& trackml() {
  static const Detector detector = io::load_description("trackml").detector;
  return detector;
}

/// 200 collisions at a share of their usual multiplicity, without noise.
inline simulation::Settings light_pileup(double share) {
  simulation::Settings settings;
  settings.dndeta = 4 * share;
  settings.effects.noise = false;
  return settings;
}

inline scoring::Score score_pixel(const Sample& sample, const Results& results, double min_pt = 1) {
  scoring::Profile profile = scoring::find_profile("pixel");
  profile.min_pt = min_pt;
  scoring::Scorer scorer(profile);
  scorer.add(sample.events, sample.truth, results);
  return scorer.score();
}

/// The hits of each track of the first event.
inline std::vector<HitList> hit_lists(const Results& results) {
  const Table& tracks = results["tracks"];
  const std::vector<Index>& hits = results["track_hits"]["hit_index"].words;
  std::vector<HitList> lists;
  for (std::size_t row = 0; row < tracks.offsets[1]; ++row) {
    const auto first = hits.begin() + tracks["first_hit"].at<Index>(row);
    lists.emplace_back(first, first + tracks["hit_count"].at<Index>(row));
  }
  return lists;
}

/// The rows of a table's column "hits".
inline std::set<HitList> hit_rows(const Table& table) {
  const Column& hits = table["hits"];
  std::set<HitList> rows;
  for (auto first = hits.words.begin(); first != hits.words.end(); first += hits.width) {
    rows.emplace(first, first + hits.width);
  }
  return rows;
}

/// The dump of one stage, such as "edges".
inline Table stage_table(Job job, const Events& events, const std::string& stage) {
  job.dump_stages = true;
  for (const Table& table : track(job, events).tables) {
    if (table.name.starts_with("stages/") && table.name.ends_with("_" + stage)) return table;
  }
  throw std::out_of_range("no stage is called " + stage);
}

}  // namespace twintrack::test
