#include "io/hdf5/storage_check.hpp"

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <climits>
#include <filesystem>

#include "io/base/messages.hpp"
#include "io/hdf5/virtual_dataset.hpp"

namespace twintrack::io::hdf5 {
namespace {

/// A stretch of a plain file in which a dataset with external storage keeps its bytes.
struct ExternalPiece {
  std::string path;
  std::uint64_t offset, bytes;
};

std::vector<ExternalPiece> external_pieces(const Handle& dataset, const Handle& properties) {
  std::vector<ExternalPiece> pieces;
  for (int i = 0; i < H5Pget_external_count(*properties); ++i) {
    std::array<char, PATH_MAX + 1> folder{}, name{};
    off_t offset = 0;
    hsize_t bytes = 0;
    H5Pget_efile_prefix(*Handle(H5Dget_access_plist(*dataset)), folder.data(), PATH_MAX);
    H5Pget_external(*properties, i, PATH_MAX, name.data(), &offset, &bytes);
    pieces.push_back({std::filesystem::path(folder.data()) / name.data(), static_cast<std::uint64_t>(offset), bytes});
  }
  return pieces;
}

void check_external(const std::vector<ExternalPiece>& pieces, std::uint64_t bytes, const std::string& place) {
  for (const ExternalPiece& piece : pieces) {
    const std::uint64_t needed = std::min(bytes, piece.bytes), end = piece.offset + needed;
    if (needed == 0) continue;
    bytes -= needed;
    std::error_code error;
    const bool is_regular = std::filesystem::is_regular_file(piece.path, error);
    const std::string subject = fmt::format("{} has external storage in {}", place, piece.path);
    if (!is_regular) refuse("{}: {}", subject, error ? error.message() : "it is a folder, a pipe or a device");
    const std::uint64_t size = std::filesystem::file_size(piece.path);
    if (size < end) refuse("{}, which has {} instead of {}", subject, counted(size, "byte"), end);
  }
}

bool may_be_filled(const Handle& properties, Unwritten unwritten) {
  H5D_fill_value_t fill = H5D_FILL_VALUE_UNDEFINED;
  H5D_fill_time_t time = H5D_FILL_TIME_NEVER;
  H5Pfill_value_defined(*properties, &fill);
  H5Pget_fill_time(*properties, &time);
  if (time == H5D_FILL_TIME_NEVER) return false;  // a read would leave the memory as it was
  return fill == H5D_FILL_VALUE_USER_DEFINED || (fill == H5D_FILL_VALUE_DEFAULT && unwritten == Unwritten::kZeros);
}

void check_written(const Handle& dataset, const Handle& properties, std::uint64_t bytes, const std::string& place) {
  const Handle space(H5Dget_space(*dataset));
  hsize_t needed = 1, written = 0;
  if (H5Pget_layout(*properties) == H5D_CHUNKED) {
    const std::vector<hsize_t> shape = shape_of(space);
    std::vector<hsize_t> chunk(shape.size());
    H5Pget_chunk(*properties, static_cast<int>(chunk.size()), chunk.data());
    for (std::size_t d = 0; d < shape.size(); ++d) needed *= (shape[d] - 1) / std::max<hsize_t>(chunk[d], 1) + 1;
    if (H5Dget_num_chunks(*dataset, *space, &written) < 0) refuse("{} is damaged: {}", place, last_error());
  } else if (H5Dget_storage_size(*dataset) >= bytes) {
    written = 1;
  }
  if (written >= needed) return;
  refuse("{} was {} written, or is damaged; if a constant is meant, give it as the fill value", place,
         written == 0 ? "never" : "only partly");
}

void check_own_storage(const Handle& dataset, const std::string& place, Unwritten unwritten) {
  const Handle properties(H5Dget_create_plist(*dataset));
  if (!properties.valid()) refuse("{} is damaged: {}", place, last_error());
  const Handle type(H5Dget_type(*dataset)), space(H5Dget_space(*dataset));
  const H5T_class_t kind = H5Tget_class(*type);
  if ((kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM) || H5Tget_size(*type) > 8) {
    refuse("{} must hold numbers of at most 64 bits", place);
  }
  const std::uint64_t bytes = H5Sget_simple_extent_npoints(*space) * H5Tget_size(*type);
  if (bytes == 0 || H5Pget_layout(*properties) == H5D_VIRTUAL) return;
  if (H5Pget_external_count(*properties) > 0) {
    check_external(external_pieces(dataset, properties), bytes, place);
  } else if (!may_be_filled(properties, unwritten)) {
    check_written(dataset, properties, bytes, place);
  }
}

}  // namespace

void check_storage(const Handle& dataset, const std::string& place, Unwritten unwritten) {
  const auto check = [&](const Handle& part, const std::string& name) { check_own_storage(part, name, unwritten); };
  SourceWalk(check, SourceWalk::Gaps::kRefuse).visit(dataset, place);
}

void find_storage_files(const Handle& dataset, std::vector<std::string>& files) {
  const auto list = [&](const Handle& part, const std::string& /*name*/) {
    for (const ExternalPiece& piece : external_pieces(part, Handle(H5Dget_create_plist(*part))))
      files.push_back(piece.path);
  };
  SourceWalk(list, SourceWalk::Gaps::kIgnore).visit(dataset, "");
}

}  // namespace twintrack::io::hdf5
