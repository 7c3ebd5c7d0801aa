// Reads the values of options. Each function throws InputError with the option's name and what it takes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace twintrack::cli {

/// Parses a count, which must consist of decimal digits alone.
std::uint64_t parse_count(std::string_view option, std::string_view text, std::uint64_t low, std::uint64_t high);
/// Parses decimal digits with an optional minus sign.
std::int64_t parse_id(std::string_view option, std::string_view text);
double parse_number(std::string_view option, std::string_view text, double low, double high);
/// Parses "MIN,MAX", or one number for both.
std::pair<double, double> parse_bounds(std::string_view option, std::string_view text, double low, double high);
/// Parses "X,Y" in mm.
void parse_beam(std::string_view text, float& x, float& y);
/// Parses a number of bytes such as "4096", "500M", "1.5GB" or "2GiB". Every suffix is a power of 1024.
std::uint64_t parse_size(std::string_view option, std::string_view text);

}  // namespace twintrack::cli
