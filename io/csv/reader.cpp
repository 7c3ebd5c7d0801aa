#include "io/csv/reader.hpp"

#include <algorithm>

#include "io/base/messages.hpp"

namespace twintrack::io {
namespace {

CsvRow read_columns(LineReader& lines, const WantedHeader& wanted) {
  CsvHeader header = find_header(lines, wanted);
  return {lines.path(), std::move(header), std::max<std::uint64_t>(lines.line_number(), 1)};
}

}  // namespace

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

CsvReader::CsvReader(LineReader lines, const WantedHeader& wanted)
    : CsvRow(read_columns(lines, wanted)), lines_(std::move(lines)) {}

std::optional<std::string_view> CsvReader::next_line_with_data() {
  const std::uint64_t start = lines_.position();
  std::optional<std::string_view> line = lines_.next();
  for (; line && has_no_data(*line); line = lines_.next()) {
    if (lines_.position() - start <= kMostBytesWithoutData) continue;
    refuse("{}:{}: blank rows and comments go on for more than the limit of {} bytes", path(), lines_read(),
           kMostBytesWithoutData);
  }
  return line;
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
    block.text_ += *line;
    block.lines_.push_back({lines_read(), block.text_.size()});
    if (block.text_.size() >= bytes) return true;
  }
  return false;
}

}  // namespace twintrack::io
