// The parts of the module twintrack._core, whose signatures are in twintrack/_core.pyi.
#pragma once

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "apps/python/module/arrays.hpp"
#include "runtime/api/boundary.hpp"

namespace twintrack::python {

void bind_tracker(nb::module_& module);
void bind_events_files(nb::module_& module);
void bind_tracks_files(nb::module_& module);

/// Runs `work` without the GIL, so that other Python threads run meanwhile. It must touch no Python object.
template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release release;
  return api::guarded(work);
}

/// Refuses a range that would read beyond a file's events.
inline void check_range(std::size_t first, std::size_t last, std::size_t events) {
  if (first > last || last > events) throw nb::index_error("the range lies outside the file's events");
}

}  // namespace twintrack::python
