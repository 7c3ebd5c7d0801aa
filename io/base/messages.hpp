// Building the messages that users read.
#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "shared/core/errors.hpp"

namespace twintrack::io {

/// Throws InputError with a formatted message.
template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw InputError(fmt::format(format, std::forward<Arguments>(arguments)...));
}

std::string join(const std::vector<std::string>& words, std::string_view separator = ", ");

/// Splits a comma-separated list into its words. An empty text has none.
std::vector<std::string> split_list(const std::string& text);

/// Returns "did you mean 'min_pt'?" if one of `valid` is close to `word`, or else a list of the valid words.
std::string suggest(std::string_view word, const std::vector<std::string>& valid);

/// A user's text in quotes, shortened and without control characters.
std::string quote(std::string_view text);

/// Returns a count with its noun, such as "1 hit" or "2 hits".
std::string counted(std::size_t count, std::string_view noun);

/// Returns a size as text, such as "1.5 GiB".
std::string describe_bytes(std::uint64_t bytes);

/// Prints a remark on standard error.
void note(std::string_view message);

}  // namespace twintrack::io
