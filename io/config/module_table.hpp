// A detector's flat sensors from a table with their centres, axes and sizes, in the columns of TrackML's detectors.csv.
#pragma once

#include <optional>

#include "io/config/number_table.hpp"
#include "shared/geometry/detector.hpp"

namespace twintrack::io {

const TableKind& module_table_kind();

/// The index of the layer with these IDs, if there is one.
std::optional<std::uint32_t> layer_named(const Detector& detector, std::uint32_t volume_id, std::uint32_t layer_id);

/// In the order of Detector::modules. The detector's layers must be complete. Throws InputError with the row and the
/// cause, and adds to `notes` what it leaves out.
std::vector<Module> modules_from(const NumberTable& table, const Detector& detector, std::vector<std::string>& notes);

}  // namespace twintrack::io
