#include "validation/verdict/checklist.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "validation/verdict/markup.hpp"

namespace twintrack::verdict {
namespace {

bool fails(const Check& check) { return check.decides && !check.passed; }

const char* outcome(const Check& check) { return check.passed ? "ok" : check.decides ? "FAILED" : "changed"; }

std::string summary(const Checklist& list) {
  const auto deciding = std::ranges::count_if(list.checks, &Check::decides);
  const auto first = std::ranges::find_if(list.checks, fails);
  if (first == list.checks.end()) return fmt::format("passed: all {} checks", deciding);
  return fmt::format("failed: {} of {} checks, first {} ({})", std::ranges::count_if(list.checks, fails), deciding,
                     first->name, first->group);
}

}  // namespace

bool Checklist::passed() const { return std::ranges::none_of(checks, fails); }

std::string to_text(const Checklist& list) {
  std::string text;
  for (const auto& [name, value] : list.facts) text += fmt::format("{}: {}\n", name, value);
  for (const Check& check : list.checks) {
    text += fmt::format("{:<9}{:<11}{:<24}{}", outcome(check), check.group, check.name, check.detail);
    text.replace(text.find_last_not_of(' ') + 1, std::string::npos, "\n");
  }
  for (const std::string& finding : list.findings) text += finding + "\n";
  for (const std::string& warning : list.warnings) text += fmt::format("warning: {}\n", warning);
  return text + summary(list) + "\n";
}

std::string to_junit(const Checklist& list) {
  const std::string title = escape_markup(list.title);
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n    <properties>\n",
      title, list.checks.size(), std::ranges::count_if(list.checks, fails),
      std::ranges::count(list.checks, false, &Check::decides));
  const auto add_property = [&](std::string_view name, std::string_view value) {
    xml += fmt::format("      <property name=\"{}\" value=\"{}\"/>\n", name, escape_markup(value));
  };
  for (const auto& [name, value] : list.facts) add_property(name, value);
  for (const std::string& warning : list.warnings) add_property("warning", warning);
  for (const std::string& finding : list.findings) add_property("finding", finding);
  xml += "    </properties>\n";
  for (const Check& check : list.checks) {
    const char* const element = fails(check)    ? R"(<failure message="{0}">{0}</failure>)"
                                : check.decides ? "<system-out>{0}</system-out>"
                                                : R"(<skipped message="{0}"/>)";
    xml +=
        fmt::format("    <testcase classname=\"{}.{}\" name=\"{}\">{}</testcase>\n", title, escape_markup(check.group),
                    escape_markup(check.name), fmt::format(fmt::runtime(element), escape_markup(check.detail)));
  }
  return xml + "  </testsuite>\n</testsuites>\n";
}

std::string to_markdown(const Checklist& list) {
  std::string text = fmt::format("## {}\n\n**{}**\n\n", escape_markdown(list.title), escape_markdown(summary(list)));
  for (const auto& [name, value] : list.facts) text += fmt::format("- {}: {}\n", name, escape_markdown(value));
  for (const std::string& warning : list.warnings) text += fmt::format("- **warning**: {}\n", escape_markdown(warning));
  text += "\n| Outcome | Group | Check | Detail |\n|---|---|---|---|\n";
  for (const Check& check : list.checks) {
    text += fmt::format("| {0}{1}{0} | {2} | {3} | {4} |\n", fails(check) ? "**" : "", outcome(check),
                        escape_markdown(check.group), escape_markdown(check.name), escape_markdown(check.detail));
  }
  if (!list.findings.empty()) text += "\n";
  for (const std::string& finding : list.findings) text += fmt::format("- {}\n", escape_markdown(finding));
  return text;
}

}  // namespace twintrack::verdict
