#include "io/hdf5/storage_check.hpp"

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <climits>
#include <filesystem>
#include <optional>
#include <set>

#include "io/base/messages.hpp"
#include "io/hdf5/library_guard.hpp"
#include "io/hdf5/storage.hpp"
#include "io/hdf5/virtual_layout.hpp"

namespace twintrack::io::hdf5 {
namespace {

/// A dataset may have kValuesOfAnyFile values. A compressed chunk, which is unpacked whole however little of it is
/// read, may have kChunkBytesOfAnyFile bytes. Each gets kMorePerByte more for each byte of the files.
constexpr std::uint64_t kValuesOfAnyFile = 1U << 22U, kChunkBytesOfAnyFile = 1U << 28U, kMorePerByte = 16;

/// Stops at the largest number instead of overflowing.
std::uint64_t product_of(const std::vector<hsize_t>& lengths, std::uint64_t product = 1) {
  for (const hsize_t length : lengths) {
    if (__builtin_mul_overflow(product, length, &product)) product = UINT64_MAX;
  }
  return product;
}

std::uint64_t count_written_chunks(const Handle& dataset, [[maybe_unused]] std::uint64_t expected) {
#if H5_VERSION_GE(1, 10, 5)
  hsize_t chunks = 0;
  return H5Dget_num_chunks(*dataset, *Handle(H5Dget_space(*dataset)), &chunks) < 0 ? 0 : chunks;
#else
  return H5Dget_storage_size(*dataset) == 0 ? 0 : expected;
#endif
}

struct RawPiece {
  std::string path;
  std::uint64_t offset, bytes;
};

void check_raw_pieces(const std::vector<RawPiece>& pieces, std::uint64_t bytes, const std::string& place) {
  for (const RawPiece& piece : pieces) {
    const std::uint64_t needed = std::min(bytes, piece.bytes);
    if (needed == 0) continue;
    bytes -= needed;
    std::error_code error;
    const bool is_regular = std::filesystem::is_regular_file(piece.path, error);
    const std::uint64_t size = is_regular ? std::filesystem::file_size(piece.path, error) : 0;
    if (error || !is_regular) {
      refuse("{} has external storage in {}: {}", place, piece.path,
             error ? error.message() : "it is a folder, a pipe or a device");
    }
    // The library would give zeros for the rest.
    if (size < piece.offset || size - piece.offset < needed) {
      refuse("{} has external storage in {}, which has {} instead of {}", place, piece.path, counted(size, "byte"),
             piece.offset + needed);
    }
  }
  if (bytes > 0) refuse("{} is damaged: its external storage is smaller than its shape needs", place);
}

/// Goes through a dataset and, if that is virtual, its sources.
class StorageWalk {
 public:
  /// Without `unwritten`, it only finds the files.
  StorageWalk(LinkedFiles& files, std::optional<Unwritten> unwritten) : files_(files), unwritten_(unwritten) {}

  void visit(const Handle& dataset, const std::string& place, int depth = 0) {
    const Handle properties(H5Dget_create_plist(*dataset));
    if (!properties.valid()) refuse("{} is damaged: {}", place, last_error());
    std::optional<VirtualLayout> sources;
    if (H5Pget_layout(*properties) == H5D_VIRTUAL) {
      sources.emplace(dataset, properties, place, files_, [&](const Handle& source, const std::string& name) {
        visit_source(source, name, place, depth + 1);
      });
    }
    const std::vector<RawPiece> pieces = raw_pieces(dataset, properties);
    if (!unwritten_) return;
    const Handle type(H5Dget_type(*dataset));
    if (!is_sound_number(type)) refuse("{} must hold numbers of at most 64 bits", place);
    const std::vector<hsize_t> shape = shape_of(Handle(H5Dget_space(*dataset)));
    const std::uint64_t values = product_of(shape), most_values = kValuesOfAnyFile + kMorePerByte * files_.bytes();
    if (values > most_values) {
      refuse(
          "{} declares {} rows, but a file of {} bytes, with those it links to, may have at most {} values in a "
          "dataset",
          place, shape[0], files_.bytes(), most_values);
    }
    if (sources) {
      sources->refuse_gaps(dataset);
    } else if (!pieces.empty()) {
      check_raw_pieces(pieces, values * H5Tget_size(*type), place);
    } else if (values > 0) {
      check_written(dataset, properties, shape, H5Tget_size(*type), place);
    }
  }

 private:
  void visit_source(const Handle& source, const std::string& name, const std::string& parent, int depth) {
    constexpr int kDeepest = 16;
    if (depth > kDeepest) {
      refuse("{} is a source of itself, or virtual datasets are nested deeper than the limit of {}", name, kDeepest);
    }
    if (visited_.contains(name)) return;
    try {
      visit(source, name, depth);
    } catch (const InputError& error) {
      if (depth > 1) throw;
      refuse("{} is a virtual dataset with a bad source: {}", parent, error.what());
    }
    visited_.insert(name);
  }

  std::vector<RawPiece> raw_pieces(const Handle& dataset, const Handle& properties) {
    std::vector<RawPiece> pieces;
    for (int i = 0; i < H5Pget_external_count(*properties); ++i) {
      std::array<char, PATH_MAX + 1> name{};
      off_t offset = 0;
      hsize_t bytes = 0;
      H5Pget_external(*properties, i, name.size() - 1, name.data(), &offset, &bytes);
      pieces.push_back({files_.add_raw_file(dataset, name.data()), static_cast<std::uint64_t>(offset), bytes});
    }
    return pieces;
  }

  void check_written(const Handle& dataset, const Handle& properties, const std::vector<hsize_t>& shape,
                     std::size_t value_bytes, const std::string& place) const {
    constexpr double kSecondsPerChunk = 1e-4;  // a hundred times what its entry takes
    const bool is_chunked = H5Pget_layout(*properties) == H5D_CHUNKED, is_filtered = H5Pget_nfilters(*properties) > 0;
    const int rank = static_cast<int>(shape.size());
    std::vector<hsize_t> piece = shape;
    if (is_chunked && (rank == 0 || H5Pget_chunk(*properties, rank, piece.data()) != rank || product_of(piece) == 0)) {
      refuse("{} is damaged: its chunks have no size", place);
    }
    const std::uint64_t piece_bytes = product_of(piece, value_bytes);
    const std::uint64_t most_bytes = most_chunk_bytes(files_);
    if (is_chunked && is_filtered && piece_bytes > most_bytes) {
      refuse("{} has compressed chunks of {} rows, over the limit of {} bytes; write it with smaller chunks", place,
             piece[0], most_bytes);
    }
    std::uint64_t needed = 1;
    for (int d = 0; d < rank; ++d) needed *= (shape[d] - 1) / piece[d] + 1;
    const auto listed = static_cast<double>(std::min(needed, files_.bytes() / sizeof(haddr_t)));
    const LibraryCall call(place, LibraryCall::kMetadataSeconds + kSecondsPerChunk * listed);
    const std::uint64_t stored_bytes = H5Dget_storage_size(*dataset);
    const std::uint64_t written = stored_bytes == 0 ? 0 : is_chunked ? count_written_chunks(dataset, needed) : 1;
    if (written < needed && !may_be_filled(properties)) {
      refuse("{} was {} written, or is damaged; if a constant is meant, give it as the fill value", place,
             written == 0 ? "never" : "only partly");
    }
    // The library would read past the end of what is stored.
    if (!is_filtered && written > 0 && stored_bytes / written < piece_bytes) {
      refuse("{} is damaged: it stores fewer bytes than its shape needs", place);
    }
  }

  bool may_be_filled(const Handle& properties) const {
    H5D_fill_value_t fill = H5D_FILL_VALUE_UNDEFINED;
    H5D_fill_time_t time = H5D_FILL_TIME_NEVER;
    H5Pfill_value_defined(*properties, &fill);
    H5Pget_fill_time(*properties, &time);
    if (time == H5D_FILL_TIME_NEVER) return false;  // a read would leave the memory as it was
    return fill == H5D_FILL_VALUE_USER_DEFINED || (fill == H5D_FILL_VALUE_DEFAULT && unwritten_ == Unwritten::kZeros);
  }

  LinkedFiles& files_;
  std::optional<Unwritten> unwritten_;
  std::set<std::string> visited_;  ///< the sources that are in order
};

}  // namespace

std::uint64_t most_chunk_bytes(const LinkedFiles& files) { return kChunkBytesOfAnyFile + kMorePerByte * files.bytes(); }

void list_storage_files(const Handle& dataset, const std::string& place, LinkedFiles& files) {
  try {
    StorageWalk(files, std::nullopt).visit(dataset, place);
  } catch (const InputError&) {
    return;  // a dataset that is never read does no harm
  }
}

void check_storage(const Handle& dataset, const std::string& place, LinkedFiles& files, Unwritten unwritten) {
  StorageWalk(files, unwritten).visit(dataset, place);
}

}  // namespace twintrack::io::hdf5
