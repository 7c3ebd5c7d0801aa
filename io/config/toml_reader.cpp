#include "io/config/toml_reader.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "io/base/messages.hpp"
#include "io/config/toml_depth.hpp"

namespace twintrack::io {

std::string read_toml_file(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) refuse("{}: cannot open: {}", path, std::strerror(errno));
  std::string text(kMostTomlBytes + 1, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (std::ferror(file.get()) != 0) refuse("{}: cannot read: {}", path, std::strerror(errno));
  if (text.size() > kMostTomlBytes) refuse("{}: a TOML file may have at most {} bytes", path, kMostTomlBytes);
  if (text.find('\0') != std::string::npos) refuse("{}: not UTF-8 text, which TOML must be", path);
  return text;
}

struct TomlReader::Document {
  /// A table that is being read.
  struct Scope {
    const toml::table* table;
    std::string prefix;  ///< the table's dotted name, with the final dot
    std::vector<std::string> known{};
    std::vector<std::function<void()>> checks{};
  };

  std::string origin;
  bool has_lines = false;
  toml::table root;
  std::vector<Scope> scopes;

  std::string place(const toml::source_region& source) const {
    return has_lines ? fmt::format("{}:{}", origin, source.begin.line) : origin;
  }

  [[noreturn]] void reject(const toml::node& node, std::string_view name, std::string_view cause) const {
    refuse("{}: '{}{}' {}", place(node.source()), scopes.back().prefix, name, cause);
  }

  /// Returns a member's value, or null if the text leaves it out, and notes that `name` is valid in this table.
  const toml::node* take(std::string_view name) {
    scopes.back().known.emplace_back(name);
    return scopes.back().table->get(name);
  }

  template <class T>
  void read_exact(std::string_view name, T& value, std::string_view otherwise) {
    const toml::node* node = take(name);
    if (node == nullptr) return;
    if (!node->is<T>()) reject(*node, name, otherwise);
    value = node->as<T>()->get();
  }

  std::uint32_t whole_number(const toml::node& node, std::string_view name, std::uint32_t low,
                             std::uint32_t high) const {
    const auto* value = node.as_integer();
    if (value == nullptr) reject(node, name, fmt::format("must be a whole number from {} to {}", low, high));
    if (value->get() < low || value->get() > high) {
      reject(node, name, fmt::format("is {}, outside its range of {} to {}", value->get(), low, high));
    }
    return static_cast<std::uint32_t>(value->get());
  }

  float real_number(const toml::node& node, std::string_view name, float low, float high) const {
    if (!node.is_number()) reject(node, name, fmt::format("must be a number from {} to {}", low, high));
    const double given =
        node.is_integer() ? static_cast<double>(node.as_integer()->get()) : node.as_floating_point()->get();
    const auto value = static_cast<float>(given);
    if (!(value >= low && value <= high))
      reject(node, name, fmt::format("is {}, outside its range of {} to {}", given, low, high));
    return value;
  }

  void append_numbers(const toml::node& node, std::string_view name, float low, float high,
                      std::vector<float>& values) const {
    if (!node.is_array() || node.as_array()->empty()) reject(node, name, "must be a list of numbers, such as [0.5, 1]");
    for (const toml::node& item : *node.as_array()) values.push_back(real_number(item, name, low, high));
  }

  void read_table(const toml::node& node, std::string_view name, const std::function<void()>& body) {
    if (!node.is_table()) reject(node, name, "must be a table");
    scopes.push_back({node.as_table(), fmt::format("{}{}.", scopes.back().prefix, name)});
    body();
    close_table();
  }

  void close_table() {
    const Scope& scope = scopes.back();
    for (const auto& [key, node] : *scope.table) {
      if (std::find(scope.known.begin(), scope.known.end(), key.str()) != scope.known.end()) continue;
      reject(node, key.str(), "is not a known name; " + suggest(key.str(), scope.known));
    }
    for (const auto& check : scope.checks) check();
    scopes.pop_back();
  }
};

TomlReader::TomlReader(std::string_view text, std::string origin) : document_(std::make_unique<Document>()) {
  document_->origin = std::move(origin);
  document_->has_lines = text.find('\n') != std::string_view::npos;
  if (text.size() > kMostTomlBytes) refuse("{}: TOML may have at most {} bytes", document_->origin, kMostTomlBytes);
  if (const auto position = find_excessive_depth(text)) {
    const auto line = static_cast<toml::source_index>(1 + std::ranges::count(text.substr(0, *position), '\n'));
    refuse("{}: keys, lists or tables are nested deeper than the limit of {}", document_->place({{line, 1}, {}, {}}),
           kMostTomlDepth);
  }
  try {
    document_->root = toml::parse(text);
  } catch (const toml::parse_error& error) {
    refuse("{}: not valid TOML: {}", document_->place(error.source()), error.description());
  }
  document_->scopes.push_back({&document_->root, ""});
}

TomlReader::~TomlReader() = default;

void TomlReader::number(std::string_view name, float& value, float low, float high) {
  if (const toml::node* node = document_->take(name)) value = document_->real_number(*node, name, low, high);
}

void TomlReader::numbers(std::string_view name, std::vector<float>& values, float low, float high) {
  const toml::node* node = document_->take(name);
  if (node == nullptr) return;
  values.clear();
  document_->append_numbers(*node, name, low, high, values);
}

void TomlReader::matrix(std::string_view name, std::vector<float>& values, std::size_t& columns, float low,
                        float high) {
  const toml::node* node = document_->take(name);
  if (node == nullptr) return;
  const toml::array* rows = node->as_array();
  if (rows == nullptr || !rows->is_homogeneous(toml::node_type::array))
    reject(name, "must be a list of rows, such as [[1, 2], [3, 4]]");
  values.clear();
  columns = rows->front().as_array()->size();
  for (const toml::node& row : *rows) {
    if (row.as_array()->size() != columns) {
      document_->reject(row, name,
                        fmt::format("has a row of {} values after one of {}", row.as_array()->size(), columns));
    }
    document_->append_numbers(row, name, low, high, values);
  }
}

void TomlReader::choice(std::string_view name, std::uint32_t& value, std::initializer_list<std::string_view> words) {
  const std::vector<std::string> known(words.begin(), words.end());
  std::string word = known[value];
  text(name, word);
  const auto found = std::find(known.begin(), known.end(), word);
  if (found == known.end()) reject(name, fmt::format("is {}; {}", quote(word), suggest(word, known)));
  value = static_cast<std::uint32_t>(found - known.begin());
}

void TomlReader::integer(std::string_view name, std::uint32_t& value, std::uint32_t low, std::uint32_t high) {
  if (const toml::node* node = document_->take(name)) value = document_->whole_number(*node, name, low, high);
}

void TomlReader::integers(std::string_view name, std::vector<std::uint32_t>& values, std::uint32_t low,
                          std::uint32_t high) {
  const toml::node* node = document_->take(name);
  if (node == nullptr) return;
  if (!node->is_array()) reject(name, "must be a list of whole numbers, such as [0, 1]");
  values.clear();
  for (const toml::node& item : *node->as_array()) values.push_back(document_->whole_number(item, name, low, high));
}

void TomlReader::flag(std::string_view name, bool& value) {
  document_->read_exact(name, value, "must be true or false");
}

void TomlReader::text(std::string_view name, std::string& value) {
  document_->read_exact(name, value, "must be text in quotes");
}

void TomlReader::group(std::string_view name, const std::function<void()>& body) {
  if (const toml::node* node = document_->take(name)) document_->read_table(*node, name, body);
}

void TomlReader::sequence(std::string_view name, std::size_t size, const std::function<void(std::size_t)>& resize,
                          const std::function<void(std::size_t)>& body) {
  const toml::node* node = document_->take(name);
  if (node == nullptr) return;
  if (const toml::array* list = node->as_array()) {
    if (list->size() > kMostTomlTables) {
      reject(name, fmt::format("has {} entries, over the limit of {}", list->size(), kMostTomlTables));
    }
    resize(0);
    resize(list->size());
    for (std::size_t i = 0; i < list->size(); ++i) {
      document_->read_table((*list)[i], fmt::format("{}.{}", name, i), [&] { body(i); });
    }
    return;
  }
  if (!node->is_table() || size == 0) reject(name, fmt::format("must be a list of tables, written [[{}]]", name));
  document_->read_table(*node, name, [&] {
    for (std::size_t i = 0; i < size; ++i) group(std::to_string(i), [&] { body(i); });
    const auto& numbers = document_->scopes.back().known;
    for (const auto& [key, element] : *node->as_table()) {
      if (std::find(numbers.begin(), numbers.end(), key.str()) != numbers.end()) continue;
      reject(key.str(), fmt::format("does not exist: '{0}' is a list, from {0}.0 to {0}.{1}", name, size - 1));
    }
  });
}

bool TomlReader::has(std::string_view name) const { return document_->scopes.back().table->contains(name); }

void TomlReader::require(std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (has(name)) continue;
    on_close([this, missing = std::string(name)] { reject(missing, "is missing"); });
  }
}

void TomlReader::on_close(std::function<void()> check) { document_->scopes.back().checks.push_back(std::move(check)); }

void TomlReader::reject(std::string_view name, std::string_view cause) const {
  const toml::table& table = *document_->scopes.back().table;
  const toml::node* node = table.get(name);
  document_->reject(node != nullptr ? *node : table, name, cause);
}

void TomlReader::finish() { document_->close_table(); }

}  // namespace twintrack::io
