// The sources of a virtual dataset. Where one is missing, the library gives fill values without a word.
#pragma once

#include <hdf5.h>

#include <functional>
#include <string>
#include <vector>

#include "io/hdf5/linked_files.hpp"

namespace twintrack::io::hdf5 {

/// Every failure is an InputError that starts with `place`.
class VirtualLayout {
 public:
  /// Gets a source and its name for messages, before its shape is asked for: that can open further files.
  using SourceCheck = std::function<void(const Handle&, const std::string&)>;

  /// Opens every source, and refuses one that is absent or smaller than what is taken from it.
  VirtualLayout(const Handle& dataset, const Handle& properties, std::string place, LinkedFiles& files,
                const SourceCheck& check_source);

  /// Refuses values that no source gives.
  void refuse_gaps(const Handle& dataset) const;

 private:
  /// Evenly spaced blocks; each member has an entry for each dimension.
  struct Slab {
    std::vector<hsize_t> start, stride, count, block;

    /// The dimension in which it has no end, or else the rank.
    std::size_t endless_dimension() const;
    bool is_endless() const { return endless_dimension() < start.size(); }
  };

  std::vector<Slab> slabs_of(const Handle& selection) const;
  /// Notes that a source of this shape gives its part `taken` to the part `given` of the dataset.
  void add_source(const std::string& source, const std::vector<hsize_t>& shape, const Handle& taken,
                  const std::vector<Slab>& given);

  std::string place_;
  std::vector<Slab> covered_;
};

/// Empty for a single value.
std::vector<hsize_t> shape_of(const Handle& space);

}  // namespace twintrack::io::hdf5
