#include "validation/verdict/markup.hpp"

#include <nlohmann/json.hpp>

namespace twintrack::verdict {
namespace {

std::string printable_text(std::string_view text) {
  using Json = nlohmann::ordered_json;
  constexpr std::string_view kReplacement = "\xEF\xBF\xBD";
  auto valid = Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace)).get<std::string>();
  for (const char* noncharacter : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {
    for (std::size_t at = 0; (at = valid.find(noncharacter, at)) != std::string::npos;)
      valid.replace(at, 3, kReplacement);
  }
  std::string printable;
  for (const char& letter : valid) {
    const bool is_control =
        static_cast<unsigned char>(letter) < ' ' && letter != '\n' && letter != '\t' && letter != '\r';
    printable += is_control ? kReplacement : std::string_view(&letter, 1);
  }
  return printable;
}

}  // namespace

std::string escape_markup(std::string_view text) {
  constexpr std::string_view kSpecial = "&<>\"'";
  constexpr const char* kEntities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
  std::string escaped;
  for (const char& letter : printable_text(text)) {
    const std::size_t special = kSpecial.find(letter);
    escaped += special == std::string_view::npos ? std::string_view(&letter, 1) : kEntities[special];
  }
  return escaped;
}

std::string escape_markdown(std::string_view text) {
  constexpr std::string_view kSpecial = "\\`*_[]<>|&~#!@$";
  std::string escaped;
  for (const char letter : printable_text(text)) {
    if (kSpecial.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter == '\n' || letter == '\r' ? ' ' : letter;
  }
  return escaped;
}

}  // namespace twintrack::verdict
