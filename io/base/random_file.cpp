#include "io/base/random_file.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstring>

#include "io/base/messages.hpp"

namespace twintrack::io {

RandomFile::RandomFile(const std::string& path, std::string name)
    : RandomFile(open(path.c_str(), O_RDWR | O_CLOEXEC), std::move(name)) {
  if (descriptor_ < 0) fail("write");
}

RandomFile::~RandomFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void RandomFile::fail(const char* action) const { refuse("{}: cannot {}: {}", name_, action, std::strerror(errno)); }

std::uint64_t RandomFile::size() const {
  const off_t end = lseek(descriptor_, 0, SEEK_END);
  if (end < 0) fail("read");
  return end;
}

void RandomFile::resize(std::uint64_t bytes) const {
  if (ftruncate(descriptor_, static_cast<off_t>(bytes)) != 0) fail("write");
}

void RandomFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t done = TEMP_FAILURE_RETRY(pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)));
    if (done < 0) fail("read");
    if (done == 0) break;
    bytes = bytes.subspan(done);
    offset += done;
  }
  std::ranges::fill(bytes, std::byte{});
}

void RandomFile::write(std::uint64_t offset, std::span<const std::byte> bytes) const {
  iovec part{const_cast<std::byte*>(bytes.data()), bytes.size()};
  write(offset, std::span(&part, 1));
}

void RandomFile::write(std::uint64_t offset, std::span<iovec> parts) const {
  while (!parts.empty()) {
    const int count = static_cast<int>(std::min<std::size_t>(parts.size(), IOV_MAX));
    const ssize_t done = TEMP_FAILURE_RETRY(pwritev(descriptor_, parts.data(), count, static_cast<off_t>(offset)));
    if (done < 0) fail("write");
    offset += done;
    std::size_t left = done;
    for (; !parts.empty() && parts[0].iov_len <= left; parts = parts.subspan(1)) left -= parts[0].iov_len;
    if (!parts.empty()) parts[0] = {static_cast<std::byte*>(parts[0].iov_base) + left, parts[0].iov_len - left};
  }
}

std::optional<Bytes> RandomFile::read_record(std::uint64_t offset) const {
  std::array<std::uint64_t, 2> head{};
  read(offset, std::as_writable_bytes(std::span(head)));
  const auto [bytes, checksum] = head;
  if (bytes > size()) return std::nullopt;
  Bytes contents(bytes);
  read(offset + kRecordHeadBytes, contents);
  if (XXH3_64bits(contents.data(), bytes) != checksum) return std::nullopt;
  return contents;
}

void RandomFile::write_record(std::uint64_t offset, std::span<const std::byte> contents) const {
  std::array<std::uint64_t, 2> head{contents.size(), XXH3_64bits(contents.data(), contents.size())};
  std::array<iovec, 2> parts{
      {{head.data(), kRecordHeadBytes}, {const_cast<std::byte*>(contents.data()), contents.size()}}};
  write(offset, std::span<iovec>(parts));
}

void RandomFile::start_sync(std::uint64_t offset, std::uint64_t bytes) const {
  // Any error is left for `sync` to find.
  sync_file_range(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(bytes), SYNC_FILE_RANGE_WRITE);
}

void RandomFile::sync() const {
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail("write");
}

}  // namespace twintrack::io
