#include "io/hdf5/storage.hpp"

#include <hdf5.h>

#include <algorithm>

#include "io/base/messages.hpp"
#include "io/hdf5/library_guard.hpp"

namespace twintrack::io::hdf5 {
namespace {

std::uint64_t pieces(std::uint64_t length, std::uint64_t piece) { return (length + piece - 1) / piece; }

std::uint64_t count_written_chunks(const Handle& dataset, [[maybe_unused]] std::uint64_t expected) {
#if H5_VERSION_GE(1, 10, 5)
  hsize_t chunks = 0;
  return H5Dget_num_chunks(*dataset, *Handle(H5Dget_space(*dataset)), &chunks) < 0 ? 0 : chunks;
#else
  return H5Dget_storage_size(*dataset) == 0 ? 0 : expected;
#endif
}

}  // namespace

Storage::Storage(const Handle& dataset, std::string place)
    : place_(std::move(place)), properties_(H5Dget_create_plist(*dataset)) {
  if (!properties_.valid()) refuse("{} is damaged: {}", place_, last_error());
  const H5D_layout_t layout = H5Pget_layout(*properties_);
  if (layout == H5D_VIRTUAL) refuse("{} is a virtual dataset, which is not followed; copy its values in", place_);
  if (H5Pget_external_count(*properties_) != 0) {
    refuse("{} has external storage, which is not followed; copy its values in", place_);
  }
  is_chunked_ = layout == H5D_CHUNKED;
  if (!is_chunked_) return;
  std::array<hsize_t, 2> chunk{1, 1};
  if (H5Pget_chunk(*properties_, 2, chunk.data()) < 1 || chunk[0] == 0 || chunk[1] == 0) {
    refuse("{} is damaged: its chunks have no size", place_);
  }
  chunk_ = {chunk[0], chunk[1]};
}

void Storage::check(const Handle& dataset, std::array<std::uint64_t, 2> shape, std::size_t value_bytes,
                    std::uint64_t file_bytes) const {
  constexpr double kSecondsPerChunk = 1e-4;  // a hundred times what its entry takes
  if (shape[0] == 0) return;
  const std::uint64_t most_values = kValuesOfAnyFile + kMostValuesPerByte * file_bytes;
  if (shape[0] > most_values / shape[1]) {
    refuse("{} declares {} rows, but a file of {} bytes may have at most {} values in a dataset", place_, shape[0],
           file_bytes, most_values);
  }
  const bool is_filtered = H5Pget_nfilters(*properties_) > 0;
  if (is_filtered && chunk_[0] > kMostChunkBytes / value_bytes / chunk_[1]) {
    refuse("{} has compressed chunks of {} rows, over the limit of {} bytes; write it with smaller chunks", place_,
           chunk_[0], kMostChunkBytes);
  }
  const std::uint64_t needed = is_chunked_ ? pieces(shape[0], chunk_[0]) * pieces(shape[1], chunk_[1]) : 1;
  const auto listed = static_cast<double>(std::min(needed, file_bytes / sizeof(haddr_t)));
  const LibraryCall call(place_, LibraryCall::kMetadataSeconds + kSecondsPerChunk * listed);
  const std::uint64_t stored_bytes = H5Dget_storage_size(*dataset);
  const std::uint64_t written = stored_bytes == 0 ? 0 : is_chunked_ ? count_written_chunks(dataset, needed) : 1;
  H5D_fill_value_t fill = H5D_FILL_VALUE_DEFAULT;
  H5Pfill_value_defined(*properties_, &fill);
  if (written < needed && fill != H5D_FILL_VALUE_USER_DEFINED) {
    refuse("{} was {} written, or is damaged; if a constant is meant, give it as the fill value", place_,
           written == 0 ? "never" : "only partly");
  }
  // The library would read past the end of what is stored.
  const std::uint64_t piece_bytes = (is_chunked_ ? chunk_[0] * chunk_[1] : shape[0] * shape[1]) * value_bytes;
  if (!is_filtered && written > 0 && stored_bytes / written < piece_bytes) {
    refuse("{} is damaged: it stores fewer bytes than its shape needs", place_);
  }
}

std::uint64_t Storage::rows_per_read(std::uint64_t width) const {
  constexpr std::uint64_t kValues = 1U << 20U, kChunks = 1024;
  const std::uint64_t most_chunks = is_chunked_ ? kChunks / pieces(width, chunk_[1]) : kValues;
  return std::max<std::uint64_t>(std::min(kValues / width / chunk_[0], most_chunks), 1) * chunk_[0];
}

std::string Storage::describe_failure() const {
  const std::string cause = last_error();
  for (int i = 0; i < H5Pget_nfilters(*properties_); ++i) {
    std::array<char, 64> name{};
    const H5Z_filter_t filter =
        H5Pget_filter2(*properties_, i, nullptr, nullptr, nullptr, name.size() - 1, name.data(), nullptr);
    if (filter < 0 || H5Zfilter_avail(filter) > 0) continue;
    return fmt::format(
        "needs the filter {} (number {}), which this HDF5 library lacks; write the file with gzip, or install that "
        "filter's plugin where HDF5_PLUGIN_PATH points{}",
        quote(name.data()), filter, cause.find("dlopen") == std::string::npos ? "" : "; " + cause);
  }
  return "is damaged: " + cause;
}

bool is_sound_number(const Handle& type) {
  const std::size_t bytes = H5Tget_size(*type);
  const H5T_class_t kind = H5Tget_class(*type);
  if (kind == H5T_ENUM) {
    const Handle base(H5Tget_super(*type));
    return H5Tget_size(*base) == bytes && is_sound_number(base);
  }
  if ((kind != H5T_INTEGER && kind != H5T_FLOAT) || bytes == 0 || bytes > 8) return false;
  const auto fits = [bytes](std::size_t first_bit, std::size_t bits) {
    return bits > 0 && first_bit + bits <= 8 * bytes;
  };
  if (!fits(H5Tget_offset(*type), H5Tget_precision(*type))) return false;
  if (kind == H5T_INTEGER) return true;
  std::size_t sign = 0, exponent = 0, exponent_bits = 0, mantissa = 0, mantissa_bits = 0;
  H5Tget_fields(*type, &sign, &exponent, &exponent_bits, &mantissa, &mantissa_bits);
  return fits(sign, 1) && fits(exponent, exponent_bits) && fits(mantissa, mantissa_bits);
}

}  // namespace twintrack::io::hdf5
