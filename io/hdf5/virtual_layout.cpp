#include "io/hdf5/virtual_layout.hpp"

#include <algorithm>

#include "io/base/messages.hpp"
#include "io/base/pending_file.hpp"
#include "io/hdf5/library_guard.hpp"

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

}  // namespace

std::vector<hsize_t> shape_of(const Handle& space) {
  std::vector<hsize_t> shape(std::max(H5Sget_simple_extent_ndims(*space), 0));
  H5Sget_simple_extent_dims(*space, shape.data(), nullptr);
  return shape;
}

std::size_t VirtualLayout::Slab::endless_dimension() const {
  std::size_t d = 0;
  while (d < start.size() && count[d] != H5S_UNLIMITED && block[d] != H5S_UNLIMITED) ++d;
  return d;
}

VirtualLayout::VirtualLayout(const Handle& dataset, const Handle& properties, std::string place, LinkedFiles& files,
                             const SourceCheck& check_source)
    : place_(std::move(place)) {
  std::size_t mappings = 0;
  H5Pget_virtual_count(*properties, &mappings);
  for (std::size_t m = 0; m < mappings; ++m) {
    std::vector<Slab> given = slabs_of(Handle(H5Pget_virtual_vspace(*properties, m)));
    if (given.empty()) continue;
    const Handle taken(H5Pget_virtual_srcspace(*properties, m));
    const std::vector<Slab> parts = slabs_of(taken);
    // Each block of a series has a numbered source of its own, and the first that is absent ends the series.
    const bool is_series = given[0].is_endless() && !std::ranges::any_of(parts, &Slab::is_endless);
    const std::size_t along = given[0].endless_dimension();
    if (is_series) given[0].count[along] = 1;
    for (hsize_t block = 0; block == 0 || is_series; ++block) {
      const LibraryCall call(place_);
      const std::string name = source_name(H5Pget_virtual_dsetname, properties, m, block);
      const auto file = files.open_source_file(dataset, source_name(H5Pget_virtual_filename, properties, m, block));
      const auto source = file.handle.valid() ? files.open_object(file.handle, name) : LinkedFiles::Opened{};
      if (!source.handle.valid() && block > 0 && !file.is_unusable && !source.is_unusable) break;
      if (!file.handle.valid()) refuse("{} is a virtual dataset that lacks a source: {}", place_, file.failure);
      const std::string source_place = fmt::format("{} in {}", quote(name), real_path(file_name_of(file.handle)));
      if (!source.handle.valid() || H5Iget_type(*source.handle) != H5I_DATASET) {
        refuse("{} is a virtual dataset that lacks its source {}: {}", place_, source_place,
               source.handle.valid() ? "that is not a dataset" : source.failure);
      }
      check_source(source.handle, source_place);
      add_source(source_place, shape_of(Handle(H5Dget_space(*source.handle))), taken, given);
      if (is_series) given[0].start[along] += given[0].stride[along];
    }
  }
}

std::vector<VirtualLayout::Slab> VirtualLayout::slabs_of(const Handle& selection) const {
  const std::vector<hsize_t> shape = shape_of(selection), ones(shape.size(), 1);
  Slab slab{std::vector<hsize_t>(shape.size()), ones, ones, shape};
  const H5S_sel_type kind = H5Sget_select_type(*selection);
  if (kind == H5S_SEL_NONE) return {};
  if (kind == H5S_SEL_ALL) return {slab};
  if (kind != H5S_SEL_HYPERSLABS) refuse("{} is damaged: the places of its sources cannot be read", place_);
  if (H5Sis_regular_hyperslab(*selection) > 0) {
    H5Sget_regular_hyperslab(*selection, slab.start.data(), slab.stride.data(), slab.count.data(), slab.block.data());
    return {slab};
  }
  const std::size_t blocks = std::max<hssize_t>(H5Sget_select_hyper_nblocks(*selection), 0), rank = shape.size();
  std::vector<hsize_t> corners(2 * rank * blocks);
  H5Sget_select_hyper_blocklist(*selection, 0, blocks, corners.data());
  std::vector<Slab> slabs(blocks, slab);
  for (std::size_t b = 0; b < blocks; ++b) {
    for (std::size_t d = 0; d < rank; ++d) {
      slabs[b].start[d] = corners[2 * b * rank + d];
      slabs[b].block[d] = corners[(2 * b + 1) * rank + d] - slabs[b].start[d] + 1;
    }
  }
  return slabs;
}

void VirtualLayout::add_source(const std::string& source, const std::vector<hsize_t>& shape, const Handle& taken,
                               const std::vector<Slab>& given) {
  const auto require = [&](bool fits) {
    if (!fits) refuse("{} is a virtual dataset that takes more than its source {} holds", place_, source);
  };
  hsize_t rows = 0;  // that an endless part has now
  if (H5Sget_select_type(*taken) == H5S_SEL_ALL) {
    hsize_t held = 1, needed = 0;
    for (const hsize_t length : shape) held *= length;
    for (const Slab& slab : given) {
      hsize_t values = 1;
      for (std::size_t d = 0; d < slab.start.size(); ++d) values *= slab.count[d] * slab.block[d];
      needed += values;
    }
    require(held >= needed);
  } else {
    for (const Slab& part : slabs_of(taken)) {
      require(part.start.size() == shape.size());
      for (std::size_t d = 0; d < shape.size(); ++d) {
        const hsize_t room = shape[d] - std::min(part.start[d], shape[d]),
                      stride = std::max<hsize_t>(part.stride[d], 1);
        if (d != part.endless_dimension()) {
          require((part.count[d] - 1) * stride + part.block[d] <= room);
        } else if (part.block[d] == H5S_UNLIMITED) {
          rows = room;
        } else {
          rows = room / stride * part.block[d] + std::min(room % stride, part.block[d]);
        }
      }
    }
  }
  for (Slab slab : given) {
    if (const std::size_t d = slab.endless_dimension(); slab.is_endless()) {
      slab.count[d] = rows / std::max<hsize_t>(slab.block[d], 1);
      Slab rest = slab;
      rest.start[d] += slab.count[d] * slab.stride[d];
      rest.count[d] = 1;
      rest.block[d] = rows - slab.count[d] * slab.block[d];
      if (rest.block[d] > 0) covered_.push_back(std::move(rest));
      if (slab.count[d] == 0) continue;
    }
    covered_.push_back(std::move(slab));
  }
}

void VirtualLayout::refuse_gaps(const Handle& dataset) const {
  constexpr double kSecondsPerValue = 2e-6;  // interleaved sources are taken away value by value
  const Handle gaps(H5Dget_space(*dataset));
  const std::vector<hsize_t> shape = shape_of(gaps);
  const auto values = static_cast<double>(H5Sget_simple_extent_npoints(*gaps));
  if (values == 0 || (shape.empty() && !covered_.empty())) return;
  const LibraryCall call(place_, LibraryCall::kMetadataSeconds + kSecondsPerValue * values);
  H5Sselect_all(*gaps);
  for (const Slab& slab : covered_) {
    if (slab.start.size() != shape.size() ||
        H5Sselect_hyperslab(*gaps, H5S_SELECT_NOTB, slab.start.data(), slab.stride.data(), slab.count.data(),
                            slab.block.data()) < 0) {
      refuse("{} is damaged: a source has no place in it", place_);
    }
  }
  if (H5Sget_select_npoints(*gaps) == 0) return;
  std::vector<hsize_t> first(H5S_MAX_RANK), last(H5S_MAX_RANK);
  H5Sget_select_bounds(*gaps, first.data(), last.data());
  refuse("{} is a virtual dataset with a gap: no source gives row {}", place_, first[0]);
}

}  // namespace twintrack::io::hdf5
