#include "io/hdf5/direct_reader.hpp"

#include <hdf5.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "io/base/messages.hpp"
#include "io/hdf5/file_driver.hpp"

namespace twintrack::io::hdf5 {

constexpr std::size_t kStoredChecksumBytes = 4;

std::unique_ptr<const DirectReader> DirectReader::of(const Handle& dataset, NumberType type, std::uint64_t rows,
                                                     std::uint64_t width, const std::string& place) {
  if (rows == 0 || H5Tequal(*Handle(H5Dget_type(*dataset)), native_type(type)) <= 0) return nullptr;
  const Handle properties(H5Dget_create_plist(*dataset));
  auto reader = std::make_unique<DirectReader>();
  reader->row_bytes_ = width * type.bytes;
  if (H5Pget_layout(*properties) == H5D_CHUNKED) {
    std::array<hsize_t, 2> shape{0, 1};
    H5Pget_chunk(*properties, 2, shape.data());
    const int filters = H5Pget_nfilters(*properties);
    const bool is_summed = filters == 1 && H5Pget_filter2(*properties, 0, nullptr, nullptr, nullptr, 0, nullptr,
                                                          nullptr) == H5Z_FILTER_FLETCHER32;
    if (shape[0] == 0 || shape[1] != width || (filters != 0 && !is_summed)) return nullptr;
    reader->chunk_bytes_ = shape[0] * reader->row_bytes_;
    for (std::uint64_t row = 0; row < rows; row += shape[0]) {
      const std::optional<StoredChunk> chunk = locate_chunk(dataset, row);
      if (!chunk) return nullptr;
      const bool has_checksum = is_summed && (chunk->skipped_filters & 1U) == 0;
      if (chunk->bytes != reader->chunk_bytes_ + (has_checksum ? kStoredChecksumBytes : 0)) return nullptr;
      reader->chunks_.push_back({chunk->position, has_checksum});
    }
  } else {
    if (H5Pget_layout(*properties) != H5D_CONTIGUOUS || H5Pget_external_count(*properties) != 0) return nullptr;
    reader->chunk_bytes_ = rows * reader->row_bytes_;
    if (H5Dget_storage_size(*dataset) < reader->chunk_bytes_) return nullptr;
    reader->chunks_.push_back({H5Dget_offset(*dataset), false});
  }
  reader->file_ = Handle(H5Iget_file_id(*dataset));
  void* descriptor = nullptr;
  if (H5Fget_vfd_handle(*reader->file_, H5P_DEFAULT, &descriptor) < 0) return nullptr;
  reader->descriptor_ = *static_cast<const int*>(descriptor);
  reader->place_ = place;
  reader->is_verified_ = std::vector<std::atomic<bool>>(reader->chunks_.size());
  return reader;
}

void DirectReader::read(std::uint64_t first, std::span<std::byte> bytes) const {
  std::uint64_t begin = first * row_bytes_ % chunk_bytes_;
  for (std::size_t index = first * row_bytes_ / chunk_bytes_; !bytes.empty(); ++index, begin = 0) {
    const auto part = bytes.first(std::min<std::uint64_t>(bytes.size(), chunk_bytes_ - begin));
    read_file(chunks_[index].position + begin, part);
    if (chunks_[index].has_checksum && (part.size() == chunk_bytes_ || !is_verified_[index]))
      verify(index, begin, part);
    bytes = bytes.subspan(part.size());
  }
}

void DirectReader::read_file(std::uint64_t position, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t got = pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(position));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) refuse("{} cannot be read: {}", place_, std::generic_category().message(errno));
    if (got == 0) refuse("{} is damaged: the file ends before its values do", place_);
    position += got;
    bytes = bytes.subspan(got);
  }
}

FletcherShare DirectReader::share_in_file(const Chunk& chunk, std::uint64_t begin, std::uint64_t end) const {
  std::array<std::byte, 1U << 16U> buffer;
  FletcherShare share;
  while (begin < end) {
    const auto part = std::span(buffer).first(std::min<std::uint64_t>(buffer.size(), end - begin));
    read_file(chunk.position + begin, part);
    begin += part.size();
    share += FletcherShare::of(part, chunk_bytes_ - begin);
  }
  return share;
}

void DirectReader::verify(std::size_t index, std::uint64_t begin, std::span<const std::byte> known) const {
  const Chunk& chunk = chunks_[index];
  // A share starts at an even byte, so a 16-bit word of which only one byte is known is read again.
  known = known.subspan(begin % 2);
  begin += begin % 2;
  known = known.first(known.size() / 2 * 2);
  begin = std::min(begin, chunk_bytes_);
  const std::uint64_t end = begin + known.size();
  FletcherShare sum = FletcherShare::of(known, chunk_bytes_ - end);
  sum += share_in_file(chunk, 0, begin);
  sum += share_in_file(chunk, end, chunk_bytes_);
  std::array<std::uint8_t, kStoredChecksumBytes> stored{};
  read_file(chunk.position + chunk_bytes_, std::as_writable_bytes(std::span(stored)));
  const auto is_stored = [&](unsigned low, unsigned high) {
    return sum.plain == stored[low] + 256U * stored[high] && sum.weighted == stored[low + 2] + 256U * stored[high + 2];
  };
  // The library also accepts the order of bytes that its versions before 1.6.3 wrote.
  if (!is_stored(0, 1) && !is_stored(1, 0)) {
    refuse("{} is damaged: the chunk that starts with row {} does not match its checksum", place_,
           index * (chunk_bytes_ / row_bytes_));
  }
  is_verified_[index] = true;
}

}  // namespace twintrack::io::hdf5
