#include "io/base/record_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "io/base/messages.hpp"

namespace twintrack::io {
namespace {

struct RecordHead {
  std::uint64_t bytes;
  std::uint64_t checksum;
};

}  // namespace

RecordFile::RecordFile(std::string path, std::string_view signature)
    : path_(std::move(path)),
      signature_(signature),
      descriptor_(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666)),
      obstacle_(find_obstacle()),
      position_(signature.size()) {}

RecordFile::~RecordFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::string RecordFile::find_obstacle() const {
  struct stat status{};
  if (descriptor_ < 0 || fstat(descriptor_, &status) != 0) return std::strerror(errno);
  if (!S_ISREG(status.st_mode)) return "it is not a regular file";
  // Some cluster file systems have no locks, which is no reason to stop.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return "another run is using it";
  std::string start(std::min<std::uint64_t>(size(), signature_.size()), '\0');
  read_at(0, std::as_writable_bytes(std::span(start)));
  // After a power cut, a file may have its size but only zeros.
  const bool ours = signature_.starts_with(start) || start.find_first_not_of('\0') == std::string::npos;
  return ours ? "" : "it is another kind of file, or from a newer twintrack";
}

std::uint64_t RecordFile::size() const {
  const off_t end = lseek(descriptor_, 0, SEEK_END);
  if (end < 0) refuse("{}: cannot read: {}", path_, std::strerror(errno));
  return end;
}

bool RecordFile::read(Bytes& record) {
  RecordHead head{};
  const std::uint64_t start = position_ + sizeof(head), end = size();
  if (start > end) return false;
  read_at(position_, std::as_writable_bytes(std::span(&head, 1)));
  if (head.bytes > end - start) return false;
  record.resize(head.bytes);
  read_at(start, record);
  if (XXH3_64bits(record.data(), record.size()) != head.checksum) return false;
  position_ = start + head.bytes;
  return true;
}

void RecordFile::append(std::span<const std::byte> record) {
  if (!std::exchange(writing_, true)) {
    if (size() > position_ && ftruncate(descriptor_, static_cast<off_t>(position_)) != 0)
      refuse("{}: cannot write: {}", path_, std::strerror(errno));
    write_at(0, std::as_bytes(std::span(signature_)));
  }
  const RecordHead head{record.size(), XXH3_64bits(record.data(), record.size())};
  write_at(position_, std::as_bytes(std::span(&head, 1)));
  write_at(position_ + sizeof(head), record);
  position_ += sizeof(head) + record.size();
}

void RecordFile::remove() const { unlink(path_.c_str()); }

void RecordFile::read_at(std::uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t done = pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) refuse("{}: cannot read: {}", path_, done < 0 ? std::strerror(errno) : "it has shrunk");
    bytes = bytes.subspan(done);
    offset += done;
  }
}

void RecordFile::write_at(std::uint64_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t done = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (done < 0 && errno == EINTR) continue;
    if (done < 0) refuse("{}: cannot write: {}", path_, std::strerror(errno));
    bytes = bytes.subspan(done);
    offset += done;
  }
}

}  // namespace twintrack::io
