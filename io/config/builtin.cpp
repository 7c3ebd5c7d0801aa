#include "io/config/builtin.hpp"

#include <algorithm>

#include "io/base/messages.hpp"
#include "io/config/toml_reader.hpp"

namespace twintrack::io {
namespace {

struct BuiltinDetector {
  std::string_view name;
  std::string_view text;
};

constexpr BuiltinDetector kBuiltinDetectors[] = {
#include "builtin_detectors.inc"
};

/// Removes a chamber's `walls` and their comment. They stand for all material inside the chamber, which the including
/// description gives itself.
void erase_walls(std::string& tables) {
  std::size_t first = tables.find("\nwalls = [");
  if (first == std::string::npos) return;
  const std::size_t last = tables.find("]\n", first) + 1;
  while (tables[tables.rfind('\n', first - 1) + 1] == '#') first = tables.rfind('\n', first - 1);
  tables.erase(first, last - first);
}

/// Turns the first line that starts with `key` into a comment. Returns false if there is none.
bool comment_out(std::string& text, std::string_view key) {
  for (std::size_t line = 0; line < text.size(); line = std::min(text.find('\n', line), text.size()) + 1) {
    const std::size_t start = text.find_first_not_of(" \t\xEF\xBB\xBF", line);
    if (start == std::string::npos || text.compare(start, key.size(), key) != 0) continue;
    text.insert(start, "# ");
    return true;
  }
  return false;
}

}  // namespace

std::vector<std::string> builtin_detector_names() {
  std::vector<std::string> names;
  for (const BuiltinDetector& builtin : kBuiltinDetectors) names.emplace_back(builtin.name);
  return names;
}

std::optional<std::string_view> builtin_text(std::string_view name) {
  const auto* const found = std::ranges::find(kBuiltinDetectors, name, &BuiltinDetector::name);
  return found == std::end(kBuiltinDetectors) ? std::nullopt : std::optional(found->text);
}

std::string with_builtin_parts(std::string text, const std::string& origin) {
  if (text.find("_from") == std::string::npos) return text;
  TomlReader toml(text, origin);
  const auto take = [&](const char* key, const char* part, const char* header) {
    if (!toml.has(key)) return;
    std::string name;
    toml.text(key, name);
    if (toml.has(part)) toml.reject(key, fmt::format("cannot stand beside '{}'", part));
    const std::optional<std::string_view> whole = builtin_text(name);
    if (!whole) {
      toml.reject(key, fmt::format("is {}, which is not a built-in detector; {}", quote(name),
                                   suggest(name, builtin_detector_names())));
    }
    if (whole->find(header) == std::string_view::npos)
      toml.reject(key, fmt::format("is {}, which has no {} of its own", quote(name), part));
    std::string tables(whole->substr(whole->find("\n[")));
    for (const char* table : {"beam_pipe", "field_map"}) {
      if (toml.has(table) && tables.find(fmt::format("\n[{}]", table)) != std::string::npos)
        toml.reject(table, fmt::format("cannot stand beside '{}', as {} has one", key, name));
    }
    if (toml.has("layers") || toml.has("layers_from")) erase_walls(tables);
    if (!comment_out(text, key)) toml.reject(key, "must be written without quotes");
    text += fmt::format("\n# From {}:{}", name, tables);
  };
  take("layers_from", "layers", "\n[[layers]]");
  take("chamber_from", "chamber", "\n[chamber]");
  return text;
}

}  // namespace twintrack::io
