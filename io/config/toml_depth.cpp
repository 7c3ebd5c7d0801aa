#include "io/config/toml_depth.hpp"

#include <algorithm>

namespace twintrack::io {
namespace {

/// The position after the string that opens at `start`.
std::size_t end_of_string(std::string_view text, std::size_t start) {
  const char mark = text[start];
  const std::string_view triple = mark == '"' ? R"(""")" : "'''";
  const bool is_long = text.substr(start).starts_with(triple);
  const std::string_view delimiter = triple.substr(0, is_long ? 3 : 1);
  for (std::size_t i = start + delimiter.size(); i < text.size(); i += mark == '"' && text[i] == '\\' ? 2 : 1) {
    // A long string may end in quotes of its own.
    if (text.substr(i).starts_with(delimiter)) return is_long ? text.find_first_not_of(mark, i) : i + 1;
  }
  return text.size();
}

}  // namespace

std::optional<std::size_t> find_excessive_depth(std::string_view text) {
  int parts = 1, open = 0;
  for (std::size_t i = 0; i < text.size();) {
    const char c = text[i];
    if (c == '[' || c == '{') ++open;
    if (c == ']' || c == '}') --open;
    if (c == '.') ++parts;
    if (c == '=' || c == ',' || c == '\n') parts = 1;
    if (std::max(parts, open) > kMostTomlDepth) return i;
    i = c == '#' ? text.find('\n', i) : c == '"' || c == '\'' ? end_of_string(text, i) : i + 1;
  }
  return std::nullopt;
}

}  // namespace twintrack::io
