#include "validation/regress/fingerprint.hpp"

#include "shared/event/checksum.hpp"
#include "validation/scoring/matching.hpp"

namespace twintrack::regress {

std::uint64_t checksum_of_words(std::span<const std::uint32_t> words) {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < words.size(); ++i) sum += checksum_term(i, words[i]);
  return sum;
}

std::uint64_t checksum_of_rows(const Table& table, std::size_t event) {
  std::uint64_t sum = 0, position = 0;
  for (std::size_t row = table.offsets[event]; row < table.offsets[event + 1]; ++row) {
    for (const Column& column : table.columns) {
      for (std::size_t i = 0; i < column.width; ++i) sum += checksum_term(position++, column.at<Index>(row, i));
    }
  }
  return sum;
}

void Fingerprint::add(const Results& results) {
  const std::size_t events = results["tracks"].offsets.size() - 1;
  for (std::size_t t = 0; t < results.tables.size(); ++t) {
    const Table& table = results.tables[t];
    if (t == tables_.size()) tables_.push_back({table.name});
    TableFingerprint& print = tables_[t];
    const Column* const summed = find_named(table.columns, "checksum");
    for (std::size_t e = 0; e < events; ++e) {
      const Index rows = summed != nullptr ? table["row_count"].words[e] : table.offsets[e + 1] - table.offsets[e];
      const std::uint64_t sum = summed != nullptr
                                    ? std::uint64_t{summed->at<Index>(e, 0)} << 32U | summed->at<Index>(e, 1)
                                    : checksum_of_rows(table, e);
      const std::uint64_t place = 3 * (events_ + e);
      if ((events_ + e) % events_per_block_ == 0) print.checksums.push_back(0);
      print.checksums.back() += checksum_term(place, rows) + checksum_term(place + 1, static_cast<Index>(sum >> 32U)) +
                                checksum_term(place + 2, static_cast<Index>(sum));
      print.rows += rows;
    }
  }
  events_ += events;
}

}  // namespace twintrack::regress
