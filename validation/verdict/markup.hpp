// Keeps users' text, such as file and detector names, from becoming markup.
#pragma once

#include <string>
#include <string_view>

namespace twintrack::verdict {

/// For HTML and XML, as text or as a quoted attribute. What XML forbids, such as control characters and bytes that are
/// not UTF-8, becomes U+FFFD.
std::string escape_markup(std::string_view text);

/// For one line of Markdown, also in a table.
std::string escape_markdown(std::string_view text);

}  // namespace twintrack::verdict
