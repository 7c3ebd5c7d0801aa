// The harness against devices that really are at fault; see faulty/plugin.cpp.
#include "tests/harness/faulty_device.hpp"

namespace twintrack::test {

BOOST_FIXTURE_TEST_SUITE(faults, WithFaultyDevice)

BOOST_AUTO_TEST_CASE(without_a_fault_the_stand_in_passes) {
  check_contains(planted("", "validate triplets e.h5 --reproducer r.h5", 0), "offload on faulty device");
  check_contains(planted("", "selftest", 0), "\npassed");
  BOOST_TEST(listing() == "e.h5");
}

BOOST_AUTO_TEST_CASE(one_flipped_bit_is_traced_to_its_stage_event_row_and_column) {
  for (const auto& [stage, event, column] :
       {std::tuple("doublets", 1, "tau"), std::tuple("matching", 2, "score"), std::tuple("selection", 1, "score")}) {
    const std::string fault = fmt::format("{} {}", stage, event),
                      place = fmt::format("first in stage {}, event {}", stage, event);
    const std::string output = planted(fault, "validate triplets e.h5 --batch 2 --reproducer r.h5 --junit j.xml");
    check_contains(output, place + ": the checksums are unequal");
    check_contains(read("j.xml"),
                   fmt::format(R"(name="{}"><failure message="differs first in event {};)", stage, event));
    check_contains(read("j.xml"), R"(name="nodes"><system-out>)");

    // The fault sits in the event's last row.
    const std::string again = planted(fault, "validate triplets r.h5 --dump-stages --junit j.xml");
    check_contains(again, "in 1 event\n");
    const std::string junit = read("j.xml");
    const int rows = std::stoi(junit.substr(junit.find("; ", junit.find(fmt::format(R"(name="{}")", stage))) + 2));
    for (const std::string& text : {output, again}) {
      check_contains(text, fmt::format("{}, row {}, column {}: ", place, rows - 1, column));
      check_contains(text, ", 1 ULP apart");
    }
  }
}

BOOST_AUTO_TEST_CASE(checksums_in_files_and_baselines_locate_it_too) {
  shell("twintrack run triplets e.h5 -o a.h5 --backend reference --checksum-stages");
  planted("matching 1", "run triplets e.h5 -o b.h5 --batch 1 --checksum-stages", 0);
  check_contains(shell("twintrack diff a.h5 b.h5", 1), "first in stage matching, event 1:");
  check_contains(shell("twintrack diff a.h5 b.h5 --ulp 1"), "--ulp cannot judge the unequal checksums");

  shell("twintrack regress triplets e.h5 --baseline b.json --record --backend reference");
  const std::string output = planted("matching 1", "regress triplets e.h5 --baseline b.json --batch 1");
  check_contains(output, "differs first in event 1;");
  check_contains(output, "first matching (stage)");
  planted("matching 1", "regress triplets e.h5 --baseline b.json --batch 1 --by physics", 0);
}

BOOST_AUTO_TEST_CASE(events_that_do_not_fit_never_pass) {
  check_contains(planted("", "validate triplets e.h5 --memory-limit 10K --junit j.xml --report r.html", 3),
                 "\nincomplete");
  check_contains(read("j.xml"), R"(failures="1")");
  check_contains(read("r.html"), "<b>incomplete</b>");
}

BOOST_AUTO_TEST_CASE(a_build_with_contraction_diverges_and_selftest_names_the_flag) {
  const std::string output = contracted("validate triplets e.h5");
  check_contains(output, "\ndifferent");
  check_contains(output, "alone, with every stage's rows:\nfirst in stage ");
  const std::string selftest = contracted("selftest");
  check_contains(selftest, "-ffp-contract=off");
  check_contains(selftest, "first contraction (offload)");
  check_contains(selftest, "first diverges in ");
}

BOOST_AUTO_TEST_CASE(selftest_names_a_wrong_primitive_and_flushed_denormals) {
  check_contains(planted("sort", "selftest"), "sort is wrong for 1025 items");
  check_contains(planted("denormals", "selftest"), "first denormals (offload)");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
