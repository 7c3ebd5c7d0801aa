// Checks that a dataset's values are really stored. Where they are not, HDF5 silently gives fill values.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/hdf5/types.hpp"

namespace twintrack::io::hdf5 {

/// How to treat values that were never written, if the dataset was given no fill value.
enum class Unwritten : std::uint8_t { kRefuse, kZeros };

/// Refuses a dataset that holds no numbers or lacks values, with an InputError that starts with `place`.
void check_storage(const Handle& dataset, const std::string& place, Unwritten unwritten);

/// Opens the sources of a virtual dataset, for a FileWatch to see, and adds any files of external storage to `files`.
void find_storage_files(const Handle& dataset, std::vector<std::string>& files);

}  // namespace twintrack::io::hdf5
