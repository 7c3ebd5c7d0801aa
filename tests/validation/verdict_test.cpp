// Users' text in markup, and the outcome of a list of checks.
#include <boost/test/unit_test.hpp>

#include "validation/verdict/checklist.hpp"
#include "validation/verdict/markup.hpp"

namespace twintrack::test {

BOOST_AUTO_TEST_SUITE(verdicts)

BOOST_AUTO_TEST_CASE(text_stays_text) {
  BOOST_TEST(verdict::escape_markup("<a b=\"c\">&'η") == "&lt;a b=&quot;c&quot;&gt;&amp;&#39;η");
  BOOST_TEST(verdict::escape_markup("a\x01-\xFF-\xEF\xBF\xBF\n") == "a\uFFFD-\uFFFD-\uFFFD\n");
  BOOST_TEST(verdict::escape_markdown("a|b\n<i>[x](y)`") == R"(a\|b \<i\>\[x\](y)\`)");

  const verdict::Checklist list{"<t>", {{"events", "<e>"}}, {{"<g>", "<n>", false, "<d>{}"}}, {"<w>"}};
  for (const char* name : {"<t>", "<e>", "<g>", "<n>", "<d>", "<w>"}) {
    BOOST_TEST(verdict::to_junit(list).find(name) == std::string::npos);
    BOOST_TEST(verdict::to_markdown(list).find(name) == std::string::npos);
  }
}

BOOST_AUTO_TEST_CASE(only_a_check_that_decides_can_fail_the_list) {
  verdict::Checklist list{"title", {}, {{"g", "shown", false, "", false}, {"g", "sound", true, ""}}};
  BOOST_TEST(list.passed());
  list.checks.push_back({"g", "broken", false, ""});
  BOOST_TEST(verdict::to_text(list).ends_with("\nfailed: 1 of 2 checks, first broken (g)\n"));
  BOOST_TEST(verdict::to_junit(list).find(R"(tests="3" failures="1" errors="0" skipped="1")") != std::string::npos);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
