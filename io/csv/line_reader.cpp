#include "io/csv/line_reader.hpp"

#include <zlib.h>

#include <cerrno>
#include <cstring>

#include "io/base/messages.hpp"

namespace twintrack::io {
namespace {

constexpr unsigned kBlockBytes = 1U << 18U;

}  // namespace

LineReader::LineReader(std::string path, ByteCounter count_bytes)
    : path_(std::move(path)), count_bytes_(std::move(count_bytes)), file_(gzopen(path_.c_str(), "rb"), gzclose) {
  if (!file_) refuse("{}: cannot open: {}", path_, std::strerror(errno));
  gzbuffer(file_.get(), kBlockBytes / 4);
  buffer_.resize(kMaxLineBytes + kBlockBytes);
}

std::optional<std::string_view> LineReader::next() {
  std::string_view line;
  for (bool more = true;; more = refill()) {
    const std::string_view unread(buffer_.data() + unread_, end_ - unread_);
    line = unread.substr(0, unread.find(newline_));
    if (line.size() > kMaxLineBytes) {
      refuse("{}:{}: the line is longer than the limit of {} bytes", path_, line_number_ + 1, kMaxLineBytes);
    }
    if (!more && unread.empty()) return std::nullopt;
    if (!more || line.size() < unread.size()) break;
  }
  ++line_number_;
  last_line_ = std::exchange(unread_, std::min(unread_ + line.size() + 1, end_));
  while (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

void LineReader::put_back() {
  unread_ = last_line_;
  --line_number_;
}

bool LineReader::refill() {
  end_ -= unread_;
  std::memmove(buffer_.data(), buffer_.data() + std::exchange(unread_, 0), end_);
  char* const block = buffer_.data() + end_;
  const int bytes = gzread(file_.get(), block, kBlockBytes);
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) refuse("{}: cannot read: {}", path_, std::strerror(errno));
  if (status != Z_OK || bytes < 0) refuse("{}: the gzip data is cut short or damaged", path_);

  const bool first_block = encoding_ == Encoding::kUnknown;
  if (first_block) detect_encoding(std::string_view(block, bytes));
  const std::size_t characters = encoding_ == Encoding::kUtf8 ? bytes : narrow_utf16(block, bytes);
  end_ += characters;
  characters_ += characters;
  if (first_block) {
    const std::string_view text(block, end_);
    if (text.find('\0') != std::string_view::npos) refuse("{}: not a CSV or other text file, plain or gzipped", path_);
    if (text.find('\n') == std::string_view::npos) newline_ = '\r';
  }
  // A pipe has no offset.
  if (const auto offset = gzoffset(file_.get()); offset > 0) {
    if (characters_ > kBytesOfAnyRatio + kMostRatio * offset) {
      refuse("{}: unpacks to more than the limit of {} times its size; if that is right, unpack it first", path_,
             kMostRatio);
    }
    if (count_bytes_) count_bytes_(offset - std::exchange(bytes_counted_, offset));
  }
  return bytes > 0;
}

void LineReader::detect_encoding(std::string_view start) {
  encoding_ = start.starts_with("\xFF\xFE")   ? Encoding::kUtf16Little
              : start.starts_with("\xFE\xFF") ? Encoding::kUtf16Big
                                              : Encoding::kUtf8;
  unread_ = encoding_ != Encoding::kUtf8 ? 1 : start.starts_with("\xEF\xBB\xBF") ? 3 : 0;  // the byte order mark
}

/// Converts UTF-16 to ASCII in place, and returns the length. Names and numbers are ASCII, so the rest may become '?'.
std::size_t LineReader::narrow_utf16(char* text, std::size_t bytes) const {
  const std::size_t low = encoding_ == Encoding::kUtf16Little ? 0 : 1;
  for (std::size_t i = 0; i < bytes / 2; ++i) text[i] = text[2 * i + 1 - low] == 0 ? text[2 * i + low] : '?';
  return bytes / 2;
}

}  // namespace twintrack::io
