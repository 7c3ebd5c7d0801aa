// The TOML library recurses once for each part of a dotted key, and would overflow the stack on a very long one.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace twintrack::io {

/// Most parts of one key, and most brackets and braces open at once. The deepest known name has three parts.
inline constexpr int kMostTomlDepth = 16;

/// The position in `text` at which either is first exceeded.
std::optional<std::size_t> find_excessive_depth(std::string_view text);

}  // namespace twintrack::io
