// The lines of a text file: plain or gzipped, UTF-8 or UTF-16, ended by LF, CRLF or CR.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct gzFile_s;

namespace twintrack::io {

/// Told how many more bytes were taken from a file.
using ByteCounter = std::function<void(std::uint64_t)>;

class LineReader {
 public:
  static constexpr std::size_t kMaxLineBytes = 1U << 16U;
  /// Gzip data may unpack to this, and kMostRatio times its own size more. Real files pack by a factor of 2 to 12.
  static constexpr std::uint64_t kBytesOfAnyRatio = 1U << 26U;
  static constexpr std::uint64_t kMostRatio = 100;

  explicit LineReader(std::string path, ByteCounter count_bytes = {});

  /// The next line without its ending, valid until the next call; nothing at the end of the file.
  std::optional<std::string_view> next();
  /// Makes `next` return the last line again.
  void put_back();

  const std::string& path() const { return path_; }
  /// Of the last line, from 1.
  std::uint64_t line_number() const { return line_number_; }
  /// The characters up to the end of the last line.
  std::uint64_t position() const { return characters_ - (end_ - unread_); }

 private:
  enum class Encoding { kUnknown, kUtf8, kUtf16Little, kUtf16Big };

  /// Returns false at the end of the file.
  bool refill();
  void detect_encoding(std::string_view start);
  std::size_t narrow_utf16(char* text, std::size_t bytes) const;

  std::string path_;
  ByteCounter count_bytes_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::vector<char> buffer_;
  std::size_t last_line_ = 0;  ///< these three are positions in `buffer_`
  std::size_t unread_ = 0;
  std::size_t end_ = 0;
  std::uint64_t characters_ = 0;  ///< that ever entered `buffer_`
  std::uint64_t bytes_counted_ = 0;
  std::uint64_t line_number_ = 0;
  Encoding encoding_ = Encoding::kUnknown;
  char newline_ = '\n';
};

}  // namespace twintrack::io
