#include "io/hdf5/chunk_layout.hpp"

#include <endian.h>
#include <xxhash.h>

#include <algorithm>
#include <array>

namespace twintrack::io::hdf5 {
namespace {

/// Goes through the pieces of a stretch, one for each chunk. `get(address, position in the stretch, bytes)` gives a
/// piece's bytes, and `put(address, piece, checksum)` then gets them, with a checksum only if they fill their chunk.
template <class Get, class Put>
StretchSums sum_pieces(const Stretch& stretch, const Get& get, const Put& put) {
  StretchSums sums;
  const auto add = [&](std::uint64_t address, std::uint64_t position, std::uint64_t room) {
    const std::span<const std::byte> piece = get(address, position, std::min(room, stretch.bytes - position));
    const FletcherShare share = FletcherShare::of(piece, room - piece.size());
    sums.of_all = XXH3_64bits_withSeed(&share, sizeof(share), sums.of_all);
    const bool is_whole = piece.size() == stretch.chunk_bytes;
    put(address, piece, is_whole ? std::optional(htole32(share.checksum())) : std::nullopt);
    return share;
  };
  if (stretch.head_bytes() > 0) sums.head = add(stretch.head_address, 0, stretch.head_room);
  for (std::uint64_t chunk = 0; chunk < stretch.new_chunks(); ++chunk) {
    sums.tail = add(stretch.address + chunk * (stretch.chunk_bytes + kChecksumBytes),
                    stretch.head_bytes() + chunk * stretch.chunk_bytes, stretch.chunk_bytes);
  }
  return sums;
}

}  // namespace

StretchSums Stretch::write(const RandomFile& file, const std::byte* rows) const {
  // The new chunks go in one call of the system, which then caches them in large pages that reach the disk faster.
  std::vector<std::uint32_t> checksums;
  checksums.reserve(new_chunks());
  std::vector<iovec> parts;
  std::uint64_t first = 0, last = 0;
  const auto flush = [&] {
    file.write(first, std::span(parts));
    parts.clear();
  };
  const auto get = [&](std::uint64_t, std::uint64_t position, std::uint64_t size) {
    return std::span(rows + position, size);
  };
  const StretchSums sums =
      sum_pieces(*this, get, [&](std::uint64_t at, auto piece, std::optional<std::uint32_t> checksum) {
        if (at != last) flush();
        if (parts.empty()) first = at;
        parts.push_back({const_cast<std::byte*>(piece.data()), piece.size()});
        if (checksum) parts.push_back({&checksums.emplace_back(*checksum), kChecksumBytes});
        last = at + piece.size() + (checksum ? kChecksumBytes : 0);
      });
  flush();
  return sums;
}

bool Stretch::is_intact(const RandomFile& file, const StretchSums& sums) const {
  Bytes stored(chunk_bytes + kChecksumBytes);
  bool has_checksums = true;
  const auto get = [&](std::uint64_t at, std::uint64_t, std::uint64_t size) {
    file.read(at, std::span(stored).first(size + kChecksumBytes));
    return std::span(stored).first(size);
  };
  const auto put = [&](std::uint64_t, auto, std::optional<std::uint32_t> checksum) {
    if (checksum && *checksum != unpack<std::uint32_t>(std::span(stored).last(kChecksumBytes))) has_checksums = false;
  };
  return sum_pieces(*this, get, put) == sums && has_checksums;
}

ChunkedDataset::ChunkedDataset(std::string name, NumberType type, std::size_t width, std::uint64_t chunk_bytes)
    : name_(std::move(name)),
      type_(type),
      width_(width),
      chunk_bytes_(std::max<std::uint64_t>(chunk_bytes / row_bytes(), 1) * row_bytes()) {}

Stretch ChunkedDataset::next(std::uint64_t rows, std::uint64_t end) const {
  const std::uint64_t room = addresses_.size() * chunk_bytes_ - bytes_;
  return {chunk_bytes_, rows * row_bytes(), room > 0 ? addresses_.back() + chunk_bytes_ - room : 0, room, end};
}

void ChunkedDataset::append(const Stretch& stretch, const StretchSums& sums) {
  if (stretch.head_bytes() > 0) shared_.back().sum += sums.head;
  for (std::uint64_t at = stretch.address; at < stretch.end(); at += chunk_bytes_ + kChecksumBytes)
    addresses_.push_back(at);
  bytes_ += stretch.bytes;
  if (stretch.new_chunks() > 0 && bytes_ % chunk_bytes_ != 0) shared_.push_back({addresses_.back(), sums.tail});
}

void ChunkedDataset::seal(const RandomFile& file) const {
  const Stretch rest = next(0, 0);
  file.write(rest.head_address, Bytes(rest.head_room));
  for (const SharedChunk& chunk : shared_)
    file.write(chunk.address + chunk_bytes_, pack(htole32(chunk.sum.checksum())));
}

}  // namespace twintrack::io::hdf5
