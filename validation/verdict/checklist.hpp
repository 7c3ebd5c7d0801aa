// A list of checks with their outcomes, as text, JUnit XML and Markdown.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace twintrack::verdict {

struct Check {
  std::string group;
  std::string name;
  bool passed;
  std::string detail;
  bool decides = true;  ///< otherwise it is only shown, and JUnit lists it as skipped
};

struct Checklist {
  std::string title;
  std::vector<std::pair<std::string, std::string>> facts{};  ///< named facts about the run, such as the device
  std::vector<Check> checks{};
  std::vector<std::string> warnings{};
  std::vector<std::string> findings{};  ///< lines that follow the checks

  bool passed() const;
};

/// Returns the checks as text. It ends with the verdict, whose first word is `passed` or `failed`.
std::string to_text(const Checklist& list);
std::string to_junit(const Checklist& list);
std::string to_markdown(const Checklist& list);

}  // namespace twintrack::verdict
