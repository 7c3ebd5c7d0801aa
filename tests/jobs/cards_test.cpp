// Devices that run nothing, keep no mirrors, or are there and cannot be used.
#include <dlfcn.h>

#include "offload/loader/unusable_cards.hpp"
#include "tests/jobs/fixture.hpp"

namespace twintrack::test {

BOOST_FIXTURE_TEST_CASE(a_run_with_offload_disabled_is_right_or_refused, WithJob,
                        *boost::unit_test::enable_if<TWINTRACK_HAS_OFFLOAD != 0>()) {
  const std::string run = "OMP_TARGET_OFFLOAD=DISABLED " + kRun;
#ifdef TWINTRACK_STAND_INS
  check_contains(shell(run, 3), "OMP_TARGET_OFFLOAD is DISABLED");
  BOOST_TEST(listing() == "events.h5 expected.h5");
#else
  check_contains(shell(run), "(initial device)");
  check_tracks_are_expected();
#endif
}

BOOST_FIXTURE_TEST_CASE(an_amd_card_that_is_not_offered_is_named_with_the_cause, InShell) {
  shell("mkdir 0 1 && echo gfx_target_version 0 >0/properties");
  write("1/properties", "simd_count 440\ngfx_target_version 90010\n");
  const std::vector<std::string> said = offload::unusable_amd_cards({}, "sm_90, gfx90a", ".");
  BOOST_REQUIRE(said.size() == 1U);
  check_contains(said[0], "AMD GPU (gfx90a) cannot be used");
  check_contains(said[0], dlopen("libhsa-runtime64.so", RTLD_LAZY) == nullptr ? "load ROCm" : "does not offer it");
  BOOST_TEST(
      offload::unusable_amd_cards(std::vector<DeviceInfo>{{DeviceKind::kAmd, "AMD GPU"}}, "gfx90a", ".").empty());
}

#ifdef TWINTRACK_STAND_INS
BOOST_FIXTURE_TEST_CASE(a_device_without_mirrors_gives_the_same_bits, WithJob) {
  const std::string run =
      "CUDA_VISIBLE_DEVICES= ROCR_VISIBLE_DEVICES= LIBOMPTARGET_INFO=32 LD_PRELOAD='" TWINTRACK_STAND_INS
      "/libtwintrack_zero_copy.so' " +
      kRun + "--device host";
  BOOST_TEST(shell(run).find("Copying data from host to device") == std::string::npos);
  check_tracks_are_expected();
}

namespace {

std::string with_cards(const std::string& cards, const std::string& folder = TWINTRACK_STAND_INS) {
  return fmt::format("LD_LIBRARY_PATH='{}' TWINTRACK_TEST_CARDS='{}' ", folder, cards);
}

bool lacks_a_real_driver(boost::unit_test::test_unit_id /*test*/) { return dlopen("libcuda.so", RTLD_LAZY) == nullptr; }

}  // namespace

BOOST_FIXTURE_TEST_SUITE(nvidia_cards, WithJob, *boost::unit_test::enable_if<TWINTRACK_HAS_SM_90 != 0>())

BOOST_AUTO_TEST_CASE(each_of_mixed_cards_has_its_own_name_and_memory) {
  const std::string said = shell(with_cards("K80 37 12  H100 90 80  K40 35 11  H200 90 141") + "twintrack devices");
  check_contains(said, "0         H100, 80");
  check_contains(said, "1         H200, 141");
  check_contains(said, "the K80 (sm_37) cannot be used: this build's GPU images are ");
}

BOOST_AUTO_TEST_CASE(a_card_that_computes_nothing_gets_no_events) {
  check_contains(shell(with_cards("H100 90 80") + kRun, 3),
                 "the H100 would give wrong tracks: it does not run kernels");
  BOOST_TEST(listing() == "events.h5 expected.h5");
}

BOOST_AUTO_TEST_CASE(the_host_never_passes_for_a_card_without_an_image) {
  const std::string node = with_cards("X1 200 180"), cause = "the X1 (sm_200) cannot be used";
  check_contains(shell(node + kRun), cause);
  check_contains(shell(node + kRun + "--device gpu", 3), cause);
  check_contains(shell(node + "twintrack validate its events.h5", 3), cause);
  check_contains(shell(node + "twintrack selftest", 3), cause);
}

BOOST_AUTO_TEST_CASE(a_driver_that_is_at_fault_is_blamed, *boost::unit_test::precondition(lacks_a_real_driver)) {
  check_contains(shell(with_cards("") + kRun + "--device gpu", 3), "driver does not start: driver mismatch");
  shell("mkdir driver && cp '" TWINTRACK_STAND_INS "/libcuda.so.1' driver");
  check_contains(shell(with_cards("H100 90 80", "driver") + kRun + "--device gpu", 3), "only libcuda.so.1 is there");
}

BOOST_AUTO_TEST_SUITE_END()
#endif

}  // namespace twintrack::test
