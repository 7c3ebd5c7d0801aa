#include "io/csv/reader.hpp"

#include <algorithm>
#include <utility>

#include "io/base/messages.hpp"

namespace twintrack::io {

bool CsvBlock::next_row() {
  if (next_ == lines_.size()) return false;
  const std::size_t begin = next_ == 0 ? 0 : lines_[next_ - 1].end;
  const Line& line = lines_[next_++];
  split(std::string_view(text_).substr(begin, line.end - begin), line.number);
  return true;
}

CsvRow CsvBlock::first_row_of_file() const {
  CsvRow row = static_cast<const CsvRow&>(*this);
  row.split(first_text_, first_line_);
  return row;
}

CsvReader::CsvReader(CsvHead head, LineReader& lines, WantedHeader wanted)
    : CsvRow(lines.path(), head.header, std::max<std::uint64_t>(lines.line_number(), 1)),
      lines_(std::move(lines)),
      wanted_(std::move(wanted)),
      head_(std::move(head)) {}

void CsvReader::note_join() {
  has_join_ = true;
  const std::vector<std::string>& needed = wanted_.needed_to_join;
  if (needed.empty() || std::ranges::any_of(needed, [this](const std::string& name) { return has(name); })) return;
  refuse(
      "{}:{}: the header comes again, as in files that were joined, but no column 'event' tells their events apart; "
      "add one, or give the files separately",
      path(), lines_read());
}

std::string_view CsvReader::row_in(std::string_view line) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  // If a file's last line has no ending, the next file's header follows on the same line.
  if (line.ends_with(head_.text) && line.find_first_of("0123456789") < line.size() - head_.text.size() &&
      !has_no_data(line)) {
    note_join();
    line.remove_suffix(head_.text.size());
    if (line.ends_with(kByteOrderMark)) line.remove_suffix(kByteOrderMark.size());
  }
  if (line.empty() || line[0] == '-' || (line[0] >= '0' && line[0] <= '9')) return line;
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  const CsvHead::Repeat repeat = head_.repeated_in(line, wanted_);
  if (repeat == CsvHead::Repeat::kOtherHeader) {
    refuse("{}:{}: the header {} differs from the first, {}; files can be joined only if they have the same columns",
           path(), lines_read(), quote(line), quote(head_.text));
  }
  if (repeat == CsvHead::Repeat::kHeader) note_join();
  return repeat != CsvHead::Repeat::kNo || has_no_data(line) ? std::string_view() : line;
}

std::optional<std::string_view> CsvReader::next_line_with_data() {
  const std::uint64_t start = lines_.position();
  while (const std::optional<std::string_view> line = lines_.next()) {
    if (const std::string_view row = row_in(*line); !row.empty()) return row;
    if (lines_.position() - start <= kMostBytesWithoutData) continue;
    refuse("{}:{}: blank rows and comments go on for more than the limit of {} bytes", path(), lines_read(),
           kMostBytesWithoutData);
  }
  return std::nullopt;
}

bool CsvReader::next_row() {
  const auto line = next_line_with_data();
  if (line) split(*line, lines_read());
  return line.has_value();
}

bool CsvReader::fill(CsvBlock& block, std::size_t bytes) {
  block.text_.reserve(bytes + bytes / 8);
  while (const auto line = next_line_with_data()) {
    if (first_line_ == 0) {
      first_text_ = *line;
      first_line_ = lines_read();
    }
    if (block.lines_.empty()) {
      block.first_text_ = first_text_;
      block.first_line_ = first_line_;
    }
    block.has_join_ |= std::exchange(has_join_, false);
    block.text_ += *line;
    block.lines_.push_back({lines_read(), block.text_.size()});
    if (block.text_.size() >= bytes) return true;
  }
  return false;
}

}  // namespace twintrack::io
