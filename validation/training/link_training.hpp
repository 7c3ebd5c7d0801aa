// Learns the connection table of `gbts` and `triplets` from events with truth.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "io/truth.hpp"
#include "shared/event/events.hpp"
#include "shared/finding/seeding/settings.hpp"

namespace twintrack::training {

struct Settings {
  double min_pt = 0.9;       ///< least pT of the primary particles that count [GeV]
  double min_share = 0.002;  ///< least fraction of the particles that leave a link's inner layer
  bool mirror = false;       ///< a step also counts for its mirror image in z
};

struct LearntLink {
  seeding::LayerPair layers;
  std::uint64_t steps;
  double share;  ///< fraction of the steps that leave the inner layer
};

struct LinkTable {
  std::vector<LearntLink> links;  ///< sorted by layers
  std::uint64_t particles = 0;
  std::size_t rare = 0;     ///< links left out for their low share
  std::size_t looping = 0;  ///< links left out because more frequent ones lead the other way
};

/// Counts the steps of particles from one layer to the next, by rising distance from the beam.
class LinkTrainer {
 public:
  LinkTrainer(Detector detector, const Settings& settings);

  void add(const Events& events, const Truth& truth);
  LinkTable table() const;

 private:
  void add_event(const Events& events, const Truth& truth, std::size_t event);
  void count(seeding::LayerPair step);

  Detector detector_;
  Settings settings_;
  std::map<seeding::LayerPair, std::uint64_t> steps_;
  std::uint64_t particles_ = 0;
};

/// Returns the table as a settings file for both methods.
std::string to_toml(const LinkTable& table);

}  // namespace twintrack::training
