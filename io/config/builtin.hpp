// The descriptions that are compiled in, and the parts that other descriptions take from them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace twintrack::io {

std::vector<std::string> builtin_detector_names();
std::optional<std::string_view> builtin_text(std::string_view name);

/// Replaces the keys `layers_from` and `chamber_from` by the tables that they name. The text that an events file stores
/// is thus complete, and keeps its meaning if a built-in description changes. The original lines keep their numbers.
std::string with_builtin_parts(std::string text, const std::string& origin);

}  // namespace twintrack::io
