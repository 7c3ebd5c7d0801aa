// The sources of a virtual dataset, which takes its values from parts of other datasets.
#pragma once

#include <hdf5.h>

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "io/hdf5/types.hpp"

namespace twintrack::io::hdf5 {

/// Goes through a dataset and, if that is virtual, through its sources and theirs.
class SourceWalk {
 public:
  /// A callback that gets each dataset once, with its name for messages.
  using Action = std::function<void(const Handle&, const std::string&)>;
  /// A gap is a source that is absent or too short, or a value that no source gives.
  enum class Gaps : std::uint8_t { kRefuse, kIgnore };

  SourceWalk(Action action, Gaps gaps) : action_(std::move(action)), gaps_(gaps) {}
  /// Visits a dataset and its sources. Every failure is an InputError that starts with `place`.
  void visit(const Handle& dataset, const std::string& place, int depth = 0);

 private:
  /// Returns how many values the sources of one mapping give.
  hssize_t visit_mapping(const Handle& dataset, const Handle& properties, std::size_t mapping, const std::string& place,
                         int depth);

  Action action_;
  Gaps gaps_;
  std::string top_place_;
  std::set<std::string> visited_;
};

/// Returns a dataspace's dimensions, of which a scalar has none.
std::vector<hsize_t> shape_of(const Handle& space);

}  // namespace twintrack::io::hdf5
