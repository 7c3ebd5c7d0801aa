// Each settings struct lists its members once, in `void visit(SettingsVisitor&)`. Reading, range checks and
// writing all follow from that list.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string_view>
#include <vector>

namespace twintrack {

class SettingsVisitor {
 public:
  virtual ~SettingsVisitor() = default;

  /// A valid value lies in [low, high].
  virtual void number(std::string_view name, float& value, float low, float high) = 0;
  virtual void integer(std::string_view name, std::uint32_t& value, std::uint32_t low, std::uint32_t high) = 0;
  virtual void integers(std::string_view name, std::vector<std::uint32_t>& values, std::uint32_t low,
                        std::uint32_t high) = 0;
  /// Visits a list of at least one number, each in [low, high].
  virtual void numbers(std::string_view name, std::vector<float>& values, float low, float high) = 0;
  /// Visits a setting that is one of several words. `value` is the word's position in `words`.
  virtual void choice(std::string_view name, std::uint32_t& value, std::initializer_list<std::string_view> words) = 0;
  virtual void flag(std::string_view name, bool& value) = 0;

  /// Visits a nested table, whose members `body` visits.
  virtual void group(std::string_view name, const std::function<void()>& body) = 0;

  /// Visits an array of `size` tables. A reader may call `resize` first; `body` visits the members of one element.
  virtual void sequence(std::string_view name, std::size_t size, const std::function<void(std::size_t)>& resize,
                        const std::function<void(std::size_t)>& body) = 0;

  template <class Enumeration>
  void enumeration(std::string_view name, Enumeration& value, std::initializer_list<std::string_view> words) {
    auto position = static_cast<std::uint32_t>(value);
    choice(name, position, words);
    value = static_cast<Enumeration>(position);
  }

  template <class Settings>
  void nested(std::string_view name, Settings& settings) {
    group(name, [&] { settings.visit(*this); });
  }

  template <class Settings>
  void nested(std::string_view name, std::vector<Settings>& list) {
    sequence(
        name, list.size(), [&](std::size_t size) { list.resize(size); }, [&](std::size_t i) { list[i].visit(*this); });
  }
};

}  // namespace twintrack
