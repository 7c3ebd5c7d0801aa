// A folder for a test's files, and checks of error messages.
#pragma once

#include <boost/test/unit_test.hpp>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "shared/core/errors.hpp"

namespace twintrack::test {

/// A fixture: the test runs in an empty folder of its own, which is removed afterwards.
class InScratchFolder {
 public:
  InScratchFolder() : folder_((std::filesystem::temp_directory_path() / "twintrack-test-XXXXXX").string()) {
    if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot make " + folder_);
    std::filesystem::current_path(folder_);
  }
  ~InScratchFolder() {
    std::error_code ignored;
    std::filesystem::current_path(previous_, ignored);
    std::filesystem::remove_all(folder_, ignored);
  }

  /// Returns `name`.
  static std::string write(const std::string& name, const std::string& content) {
    std::ofstream(name, std::ios::binary) << content;
    return name;
  }
  static std::string read(const std::string& name) {
    std::ostringstream content;
    content << std::ifstream(name, std::ios::binary).rdbuf();
    return content.str();
  }
  /// The names in the folder, sorted and separated by spaces.
  static std::string listing() {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(".")) names.insert(entry.path().filename());
    std::string text;
    for (const std::string& name : names) text.append(text.empty() ? "" : " ").append(name);
    return text;
  }

 private:
  std::filesystem::path previous_ = std::filesystem::current_path();
  std::string folder_;
};

inline void check_contains(const std::string& text, const std::string& part) {
  BOOST_CHECK_MESSAGE(text.find(part) != std::string::npos, "expected \"" << part << "\" in \"" << text << '"');
}

template <class T>
void check_values(const std::vector<T>& values, const std::vector<T>& expected) {
  BOOST_CHECK_EQUAL_COLLECTIONS(values.begin(), values.end(), expected.begin(), expected.end());
}

/// `action` must throw an InputError whose message contains `part`.
template <class Action>
void check_refused(const Action& action, const std::string& part) {
  std::string message = "(accepted)";
  try {
    action();
  } catch (const InputError& error) {
    message = error.what();
  }
  check_contains(message, part);
}

/// `text` with its first `from` changed to `to`.
inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

/// Two cylinders, at 10 and 20 mm, named (8, 2) and (8, 4), with frames of 100 ns.
inline constexpr const char* kTwoLayers = R"(name = "two"
field = 2
frame_length = 100
[[layers]]
radius = 10
min_radius = 9
max_radius = 11
half_length = 50
x_over_x0 = 0.01
sigma_u = 0.02
sigma_v = 0.03
volume_id = 8
layer_id = 2
[[layers]]
radius = 20
min_radius = 19
max_radius = 21
half_length = 60
x_over_x0 = 0.01
sigma_u = 0.02
sigma_v = 0.03
volume_id = 8
layer_id = 4
)";

}  // namespace twintrack::test
