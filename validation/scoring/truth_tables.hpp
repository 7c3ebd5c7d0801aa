// CSV tables that join tracks and particles. docs/scoring.md lists their columns.
#pragma once

#include <map>
#include <string>

#include "io/base/pending_file.hpp"
#include "validation/scoring/matching.hpp"

namespace twintrack::scoring {

/// Writes one row for each track, with its particle.
class MatchTable {
 public:
  explicit MatchTable(const std::string& path);

  void add(const MatchedEvent& event);
  void commit() { file_.commit(); }

 private:
  io::TextOutput file_;
};

/// Writes one row for each findable particle that no track matches, with the stage that lost it.
class MissedTable {
 public:
  static constexpr const char* kUnknownStage = "unknown";

  MissedTable(const std::string& path, const Profile& profile);

  void add(const MatchedEvent& event);
  void commit() { file_.commit(); }
  const std::map<std::string, std::uint64_t>& counts_by_stage() const { return counts_; }

 private:
  io::TextOutput file_;
  Profile profile_;
  std::map<std::string, std::uint64_t> counts_;
};

}  // namespace twintrack::scoring
