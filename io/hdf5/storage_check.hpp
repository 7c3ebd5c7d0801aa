// Checks that a dataset's values are really there, in its own file or in others. A file can declare far more than it
// holds.
#pragma once

#include <cstdint>
#include <string>

#include "io/hdf5/linked_files.hpp"

namespace twintrack::io::hdf5 {

/// What values mean that were never written, if the dataset was given no fill value.
enum class Unwritten : std::uint8_t { kRefuse, kZeros };

/// The limit on an unpacked chunk.
std::uint64_t most_chunk_bytes(const LinkedFiles& files);

/// Adds to `files` those that hold a dataset's values, up to the first fault. It is for check_storage to report that.
void list_storage_files(const Handle& dataset, const std::string& place, LinkedFiles& files);

/// Refuses a dataset that holds no numbers, is too large for `files`, or lacks values. It visits every chunk's entry.
/// Asking for a dataset's shape can open other files, so this comes first. Throws an InputError that starts with
/// `place`.
void check_storage(const Handle& dataset, const std::string& place, LinkedFiles& files, Unwritten unwritten);

}  // namespace twintrack::io::hdf5
