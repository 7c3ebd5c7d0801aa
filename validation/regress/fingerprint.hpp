// A few checksums for each stage and result of a run. They do not depend on how its events were batched.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "shared/event/results.hpp"

namespace twintrack::regress {

std::uint64_t checksum_of_words(std::span<const std::uint32_t> words);
/// Returns the checksum that a device computes for a stage with these rows.
std::uint64_t checksum_of_rows(const Table& table, std::size_t event);

struct TableFingerprint {
  std::string name;
  std::uint64_t rows = 0;
  std::vector<std::uint64_t> checksums{};  ///< one for each block of consecutive events
};

class Fingerprint {
 public:
  explicit Fingerprint(std::size_t events_per_block) : events_per_block_(events_per_block) {}

  /// Takes the next events. A stage's table may hold rows or checksums.
  void add(const Results& results);
  const std::vector<TableFingerprint>& tables() const { return tables_; }

 private:
  std::size_t events_per_block_;
  std::size_t events_ = 0;
  std::vector<TableFingerprint> tables_;
};

}  // namespace twintrack::regress
