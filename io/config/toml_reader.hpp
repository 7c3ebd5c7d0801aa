// Reads TOML text into anything that lists its members to a SettingsVisitor, and refuses unknown keys.
#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

#include "shared/core/settings_visitor.hpp"

namespace twintrack::io {

inline constexpr std::size_t kMostTomlBytes = 1U << 20U;
/// The most tables in one list. ALICE's inner tracker has 24,120 chips, each of which might be a dead area.
inline constexpr std::size_t kMostTomlTables = 1U << 15U;

/// The whole text of a description or settings file.
std::string read_toml_file(const std::string& path);

/// A member that the text leaves out keeps its value. Every failure is an InputError with origin, line and cause.
class TomlReader final : public SettingsVisitor {
 public:
  /// `origin` names the text in messages.
  TomlReader(std::string_view text, std::string origin);
  ~TomlReader() override;

  void number(std::string_view name, float& value, float low, float high) override;
  void integer(std::string_view name, std::uint32_t& value, std::uint32_t low, std::uint32_t high) override;
  void integers(std::string_view name, std::vector<std::uint32_t>& values, std::uint32_t low,
                std::uint32_t high) override;
  void numbers(std::string_view name, std::vector<float>& values, float low, float high) override;
  void choice(std::string_view name, std::uint32_t& value, std::initializer_list<std::string_view> words) override;
  void flag(std::string_view name, bool& value) override;
  void group(std::string_view name, const std::function<void()>& body) override;
  /// An array of tables replaces the list. Numbered keys, as in `passes.1.min_pt`, change single elements.
  void sequence(std::string_view name, std::size_t size, const std::function<void(std::size_t)>& resize,
                const std::function<void(std::size_t)>& body) override;
  void text(std::string_view name, std::string& value);
  /// Reads a list of rows of equal length into `values`, one row after another.
  void matrix(std::string_view name, std::vector<float>& values, std::size_t& columns, float low, float high);

  /// Whether the current table has this member.
  bool has(std::string_view name) const;
  /// The current table must have these members. They are checked when it closes, after any misspelt name.
  void require(std::initializer_list<std::string_view> names);
  /// Runs `check` when the current table closes, once its names are known to be right.
  void on_close(std::function<void()> check);
  /// Refuses a member of the current table: the message is its place, its dotted name and `cause`.
  [[noreturn]] void reject(std::string_view name, std::string_view cause) const;
  /// Closes the outermost table. Call it last.
  void finish();

 private:
  struct Document;
  std::unique_ptr<Document> document_;
};

}  // namespace twintrack::io
