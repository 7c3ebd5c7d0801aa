#include "apps/cli/values.hpp"

#include <cctype>
#include <charconv>
#include <cmath>

#include "io/base/messages.hpp"
#include "io/config/description.hpp"

namespace twintrack::cli {
namespace {

template <class T>
bool parse_in_range(std::string_view text, T low, T high, T& value) {
  while (text.starts_with(' ') || text.starts_with('+')) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() && value >= low && value <= high;
}

}  // namespace

std::uint64_t parse_count(std::string_view option, std::string_view text, std::uint64_t low, std::uint64_t high) {
  std::uint64_t value = 0;
  if (parse_in_range(text, low, high, value)) return value;
  io::refuse("{} takes a whole number from {} to {}, not {}", option, low, high, io::quote(text));
}

std::int64_t parse_id(std::string_view option, std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size())
    io::refuse("{} takes a whole number, not {}", option, io::quote(text));
  return value;
}

double parse_number(std::string_view option, std::string_view text, double low, double high) {
  double value = 0;
  if (parse_in_range(text, low, high, value)) return value;
  io::refuse("{} takes a number from {} to {}, not {}", option, low, high, io::quote(text));
}

std::pair<double, double> parse_bounds(std::string_view option, std::string_view text, double low, double high) {
  const std::size_t comma = text.find(',');
  double least = 0, most = 0;
  if (!parse_in_range(text.substr(0, comma), low, high, least) ||
      !parse_in_range(comma == std::string_view::npos ? text : text.substr(comma + 1), least, high, most)) {
    io::refuse("{} takes one number or MIN,MAX in that order, from {} to {}, not {}", option, low, high,
               io::quote(text));
  }
  return {least, most};
}

void parse_beam(std::string_view text, float& x, float& y) {
  const std::size_t comma = text.find(',');
  if (comma == std::string_view::npos) io::refuse("--beam takes X,Y in mm, not {}", io::quote(text));
  x = static_cast<float>(parse_number("--beam", text.substr(0, comma), -io::kMaxBeamOffset, io::kMaxBeamOffset));
  y = static_cast<float>(parse_number("--beam", text.substr(comma + 1), -io::kMaxBeamOffset, io::kMaxBeamOffset));
}

std::uint64_t parse_size(std::string_view option, std::string_view text) {
  std::string digits;
  for (const unsigned char c : text) {
    if (c != ' ') digits += static_cast<char>(std::toupper(c));
  }
  if (digits.ends_with('B')) digits.resize(digits.size() - (digits.ends_with("IB") ? 2 : 1));
  const std::size_t prefix = digits.empty() ? std::string_view::npos : std::string_view("KMGT").find(digits.back());
  double unit = 1;
  if (prefix != std::string_view::npos) {
    unit = std::ldexp(1.0, 10 * static_cast<int>(prefix + 1));
    digits.pop_back();
  }
  double value = 0;
  if (parse_in_range(digits, 1 / unit, 1e18 / unit, value)) return static_cast<std::uint64_t>(value * unit);
  io::refuse("{} takes a size above 0, such as 500M or 1.5G, not {}", option, io::quote(text));
}

}  // namespace twintrack::cli
