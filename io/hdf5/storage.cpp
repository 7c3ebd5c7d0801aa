#include "io/hdf5/storage.hpp"

#include <fcntl.h>
#include <hdf5.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "io/base/messages.hpp"

namespace twintrack::io::hdf5 {

Storage::Storage(const Handle& dataset, std::string place)
    : place_(std::move(place)), properties_(H5Dget_create_plist(*dataset)) {
  if (!properties_.valid()) refuse("{} is damaged: {}", place_, last_error());
  is_chunked_ = H5Pget_layout(*properties_) == H5D_CHUNKED;
  if (!is_chunked_) return;
  std::array<hsize_t, 2> chunk{1, 1};
  if (H5Pget_chunk(*properties_, 2, chunk.data()) < 1 || chunk[0] == 0 || chunk[1] == 0) {
    refuse("{} is damaged: its chunks have no size", place_);
  }
  chunk_ = {chunk[0], chunk[1]};
}

std::uint64_t Storage::values_unpacked_at_once() const {
  return H5Pget_nfilters(*properties_) > 0 ? chunk_[0] * chunk_[1] : 0;
}

void Storage::refuse_if_sources_were_skipped() const {
  if (H5Pget_layout(*properties_) != H5D_VIRTUAL) return;
  // The sources stay open as long as the dataset, so a shortage still shows.
  if (const int spare = open("/", O_PATH | O_CLOEXEC); spare >= 0) {
    close(spare);
  } else if (errno == EMFILE || errno == ENFILE) {
    refuse("{} is a virtual dataset of more files than may be open at once; raise 'ulimit -n'", place_);
  }
}

std::uint64_t Storage::rows_per_read(std::uint64_t width) const {
  constexpr std::uint64_t kValues = 1U << 20U, kChunks = 1024;
  const std::uint64_t most_chunks = is_chunked_ ? kChunks / ((width - 1) / chunk_[1] + 1) : kValues;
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
