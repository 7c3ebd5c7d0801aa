// Reads a CSV file row by row, or cuts it into blocks of rows that other threads parse.
#pragma once

#include "io/csv/row.hpp"

namespace twintrack::io {

/// Consecutive rows of a file, with their own copy of the text.
class CsvBlock : public CsvRow {
 public:
  /// An empty block with the path and the columns of `file`.
  explicit CsvBlock(const CsvRow& file) : CsvRow(file) {}

  /// Moves to the next row; false at the end of the block.
  bool next_row();
  /// Returns the first row of the whole file. The block must have rows, and must outlive the result.
  CsvRow first_row_of_file() const;
  /// Whether the header came again among its rows, as in files that were joined.
  bool has_join() const { return has_join_; }

 private:
  friend class CsvReader;

  struct Line {
    std::uint64_t number;
    std::size_t end;  ///< where the line ends in `text_`
  };

  std::string text_;
  std::vector<Line> lines_;
  std::size_t next_ = 0;
  std::string first_text_;
  std::uint64_t first_line_ = 0;
  bool has_join_ = false;
};

/// Reads a CSV file. In files that were joined with cat, it skips the repeated titles and headers.
class CsvReader : public CsvRow {
 public:
  /// The most bytes of consecutive blank rows and comments. A spreadsheet may save a million rows of only separators.
  static constexpr std::uint64_t kMostBytesWithoutData = 1U << 25U;

  /// Reads the header, which must have the `required` columns.
  CsvReader(std::string path, const std::vector<std::string>& required, ByteCounter count_bytes = {})
      : CsvReader(LineReader(std::move(path), std::move(count_bytes)), WantedHeader{required}) {}
  CsvReader(LineReader lines, const WantedHeader& wanted) : CsvReader(find_header(lines, wanted), lines, wanted) {}

  /// Moves to the next row; false at the end of the file.
  bool next_row();
  /// Adds rows to `block` until it has `bytes` of text; false at the end of the file. If reading fails, the block keeps
  /// the rows before the failure.
  bool fill(CsvBlock& block, std::size_t bytes);
  std::uint64_t lines_read() const { return lines_.line_number(); }

 private:
  CsvReader(CsvHead head, LineReader& lines, WantedHeader wanted);

  std::optional<std::string_view> next_line_with_data();
  /// Returns the data in a line, which is empty for a comment, a blank line or part of a joined file's head.
  std::string_view row_in(std::string_view line);
  void note_join();

  LineReader lines_;
  WantedHeader wanted_;
  CsvHead head_;
  bool has_join_ = false;   ///< a repeated header was met since the last block
  std::string first_text_;  ///< the first row that went into a block
  std::uint64_t first_line_ = 0;
};

}  // namespace twintrack::io
