// A detector's flat sensors from a table with their centres, axes and sizes, in the columns of TrackML's detectors.csv.
#pragma once

#include <optional>

#include "io/config/number_table.hpp"
#include "shared/geometry/detector.hpp"

namespace twintrack::io {

/// The most modules in a table, and in all of a description's rings together.
inline constexpr std::size_t kMostModules = 1U << 18U;
/// The ID of a module in a ring. Programs number such modules in different ways, so hits cannot name them.
inline constexpr std::uint32_t kUnnamedModule = kNone;

const TableKind& module_table_kind();

/// Whether a hit may name this module by its `module_id`.
inline bool is_named(const Module& module) { return module.id != kUnnamedModule; }

/// Says how far the module reaches, if that is beyond its layer's bounds.
std::optional<std::string> overhang_of(const Module& module, const Layer& layer);

/// The index of the layer with these IDs, if there is one.
std::optional<std::uint32_t> layer_named(const Detector& detector, std::uint32_t volume_id, std::uint32_t layer_id);

/// Returns the table's modules and those of the detector's rings, in the order of Detector::modules. The detector's
/// layers must be complete. Throws InputError with the row and the cause, and adds to `notes` what it leaves out.
std::vector<Module> modules_from(const NumberTable& table, const Detector& detector, std::vector<std::string>& notes);

}  // namespace twintrack::io
