#include "io/hdf5/virtual_dataset.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "io/base/messages.hpp"
#include "io/base/pending_file.hpp"
#include "io/hdf5/file_driver.hpp"

namespace twintrack::io::hdf5 {
namespace {

/// The name of a mapping's file or dataset. In it, %b stands for the number of a block, and %% for %.
std::string source_name(decltype(H5Pget_virtual_filename)* get, const Handle& properties, std::size_t mapping,
                        hsize_t block) {
  std::string pattern(std::max<ssize_t>(get(*properties, mapping, nullptr, 0), 0), '\0'), name;
  get(*properties, mapping, pattern.data(), pattern.size() + 1);
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const bool is_escaped = pattern[i] == '%';
    if (is_escaped) ++i;
    name += is_escaped && pattern[i] == 'b' ? std::to_string(block) : std::string(1, pattern[i]);
  }
  return name;
}

/// Looks for a source's file in the places where HDF5 does, as HDF5 has no call for that. Returns "" if there is none.
std::string find_source_file(const Handle& dataset, std::filesystem::path name) {
  using Path = std::filesystem::path;
  std::array<char, PATH_MAX + 1> own{}, prefix{};
  H5Fget_name(*dataset, own.data(), PATH_MAX);
  if (name == ".") return own.data();
  H5Pget_virtual_prefix(*Handle(H5Dget_access_plist(*dataset)), prefix.data(), PATH_MAX);
  std::vector<Path> places;
  if (name.is_absolute()) places.push_back(std::exchange(name, name.filename()));
  const char* variable = std::getenv("HDF5_VDS_PREFIX");
  std::istringstream folders(fmt::format("{}:{}", variable != nullptr ? variable : "", prefix.data()));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (!folder.empty()) places.push_back(folder / name);
  }
  places.insert(places.end(),
                {Path(own.data()).parent_path() / name, name, Path(real_path(own.data())).parent_path() / name});
  std::error_code ignored;
  const auto found = std::ranges::find_if(
      places, [&](const Path& path) { return exists(path, ignored) && !is_directory(path, ignored); });
  return found == places.end() ? "" : *found;
}

/// Counts the selected values. The result is negative for an unlimited selection.
hssize_t selected(const Handle& selection) { return H5Sget_select_npoints(*selection); }

/// The part of a selection that lies within `shape`.
Handle clipped(const Handle& selection, const std::vector<hsize_t>& shape) {
  Handle part(H5Scopy(*selection));
  const std::vector<hsize_t> origin(shape.size()), once(shape.size(), 1);
  if (shape_of(part).size() != shape.size() ||
      H5Sselect_hyperslab(*part, H5S_SELECT_AND, origin.data(), nullptr, once.data(), shape.data()) < 0) {
    H5Sselect_none(*part);
  }
  return part;
}

/// Counts the values in one block of an unlimited selection.
hssize_t values_per_block(const Handle& selection) {
  std::array<hsize_t, H5S_MAX_RANK> count{}, block{};
  H5Sget_regular_hyperslab(*selection, nullptr, nullptr, count.data(), block.data());
  hsize_t values = 1;
  for (std::size_t d = 0; d < shape_of(selection).size(); ++d)
    values *= block[d] * (count[d] == H5S_UNLIMITED ? 1 : count[d]);
  return static_cast<hssize_t>(values);
}

/// Refuses a virtual dataset with rows that no source gives. `given` has the number of values from each mapping.
void refuse_gaps(const Handle& dataset, const Handle& properties, const std::vector<hssize_t>& given,
                 const std::string& place) {
  const Handle space(H5Dget_space(*dataset));
  const std::vector<hsize_t> shape = shape_of(space);
  const Handle gaps = clipped(space, shape);
  for (std::size_t m = 0; m < given.size() && selected(gaps) > 0; ++m) {
    const hssize_t row_values = H5Sget_simple_extent_npoints(*space) / static_cast<hssize_t>(shape[0]);
    Handle part = clipped(Handle(H5Pget_virtual_vspace(*properties, m)), shape);
    // An unlimited mapping reaches only as far as its sources do.
    for (std::vector<hsize_t> reach = shape; selected(part) > given[m]; part = clipped(part, reach)) {
      reach[0] -= std::max<hssize_t>((selected(part) - given[m]) / row_values, 1);
    }
    if (selected(part) > 0) H5Smodify_select(*gaps, H5S_SELECT_NOTB, *part);
  }
  if (selected(gaps) == 0) return;
  std::array<hsize_t, H5S_MAX_RANK> first{}, last{};
  H5Sget_select_bounds(*gaps, first.data(), last.data());
  refuse("{} is a virtual dataset with a gap: no source gives row {}", place, first[0]);
}

}  // namespace

std::vector<hsize_t> shape_of(const Handle& space) {
  std::vector<hsize_t> shape(std::max(H5Sget_simple_extent_ndims(*space), 0));
  H5Sget_simple_extent_dims(*space, shape.data(), nullptr);
  return shape;
}

void SourceWalk::visit(const Handle& dataset, const std::string& place, int depth) {
  constexpr int kDeepest = 16;
  if (depth == 0) top_place_ = place;
  if (depth > kDeepest) refuse("{} is a source of itself, or is nested deeper than the limit of {}", place, kDeepest);
  // The sources come first: the library opens them, and follows any cycle, when it is asked for the shape.
  if (const Handle properties(H5Dget_create_plist(*dataset)); H5Pget_layout(*properties) == H5D_VIRTUAL) {
    std::size_t mappings = 0;
    H5Pget_virtual_count(*properties, &mappings);
    std::vector<hssize_t> given(mappings);
    for (std::size_t m = 0; m < mappings; ++m) given[m] = visit_mapping(dataset, properties, m, place, depth);
    if (gaps_ == Gaps::kRefuse) refuse_gaps(dataset, properties, given, place);
  }
  action_(dataset, place);
}

hssize_t SourceWalk::visit_mapping(const Handle& dataset, const Handle& properties, std::size_t mapping,
                                   const std::string& place, int depth) {
  const Handle filled(H5Pget_virtual_vspace(*properties, mapping));
  if (selected(filled) == 0) return 0;
  const Handle taken(H5Pget_virtual_srcspace(*properties, mapping));
  // Each block of a series has a numbered source of its own, and the first that is absent ends the series.
  const bool is_series = selected(filled) < 0 && selected(taken) >= 0;
  const hssize_t needed = is_series ? values_per_block(filled) : selected(filled);
  for (hssize_t block = 0;; ++block) {
    const std::string file_name = source_name(H5Pget_virtual_filename, properties, mapping, block);
    const std::string name = source_name(H5Pget_virtual_dsetname, properties, mapping, block);
    const std::string path = find_source_file(dataset, file_name);
    const Handle access = input_access();
    FileWatch watch;
    const Handle file(path.empty() ? -1 : H5Fopen(path.c_str(), H5F_ACC_RDONLY, *access));
    const Handle source(file.valid() ? H5Dopen2(*file, name.c_str(), H5P_DEFAULT) : -1);
    const std::string key = fmt::format("{} in {}", quote(name), path.empty() ? quote(file_name) : real_path(path));
    if (!source.valid()) {
      const bool is_absent = path.empty() || (file.valid() && watch.obstacle.empty());
      if (gaps_ == Gaps::kIgnore || (block > 0 && is_absent)) return block * needed;
      refuse("{} is a virtual dataset that lacks its source {}: {}", place, key,
             path.empty() ? "no such file is found" : watch.cause());
    }
    if (!visited_.contains(key)) visit(source, fmt::format("{} has a bad source: {}", top_place_, key), depth + 1);
    visited_.insert(key);
    const Handle space(H5Dget_space(*source));
    const bool takes_all = H5Sget_select_type(*taken) == H5S_SEL_ALL;
    const hssize_t held = takes_all ? selected(space) : selected(clipped(taken, shape_of(space)));
    if (held < needed && gaps_ == Gaps::kRefuse)
      refuse("{} is a virtual dataset that takes more than its source {} holds", place, key);
    if (!is_series) return held;
  }
}

}  // namespace twintrack::io::hdf5
