// One run on several devices, and on several MPI ranks.
#include <csignal>
#include <sstream>

#include "io/events/reader.hpp"
#include "tests/jobs/fixture.hpp"

namespace twintrack::test {
namespace {

constexpr bool kHasOffload = TWINTRACK_HAS_OFFLOAD != 0, kHasMpi = TWINTRACK_HAS_MPI != 0;

/// Confined to shared memory and loopback.
const std::string kConfined =
    "env -u TMPDIR OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 "
    "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_hwloc_base_binding_policy=none "
    "OMPI_MCA_plm=isolated OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none "
    "OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_odls_base_sigkill_timeout=0 HWLOC_COMPONENTS=-gl,-opencl "
    "OMP_NUM_THREADS=1 ";
/// A hang would give the status 124.
const std::string kLaunch = kConfined + "timeout -k 5 200 " TWINTRACK_MPIEXEC " ";

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(devices, WithJob, *boost::unit_test::enable_if<kHasOffload>())

BOOST_AUTO_TEST_CASE(one_process_drives_several_devices) {
  check_contains(shell(kRun + "--device host,host,host --streams 2 --batch 9 --timing timing.json"), "on 3 x ");
  check_tracks_are_expected();
  BOOST_TEST(timing()["streams"] == 6);
  shell(kRun + "--device all");
  check_tracks_are_expected();
  check_contains(shell(kRun + "--device host,", 2), "unknown device ''");
  shell(kRun + "--device host,99", 3);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(ranks, WithJob, *boost::unit_test::enable_if<kHasMpi>())

BOOST_AUTO_TEST_CASE(any_number_of_ranks_gives_the_output_of_one_process) {
  for (const int ranks : {1, 2, 3}) {
    const char* const devices = !kHasOffload ? "" : ranks == 2 ? "--device host,host" : "--device host";
    const std::string said = shell(fmt::format("{} -n {} {} {} --timing timing.json", kLaunch, ranks, kRun, devices));
    BOOST_TEST(occurrences(said, "tracks.h5: ") == 1U);
    check_tracks_are_expected();
    BOOST_TEST(timing()["ranks"] == ranks);
    BOOST_TEST(listing() == "events.h5 expected.h5 timing.json tracks.h5");
    shell("rm tracks.h5");
  }
}

BOOST_AUTO_TEST_CASE(each_event_is_tracked_by_one_rank_and_every_rank_has_work) {
  shell(kLaunch + "-n 3 sh -c 'exec " + kSerialRun + "--mpi --batch 1 --verbose 2>log.$$'");
  std::size_t events = 0, ranks = 0;
  for (const auto& entry : std::filesystem::directory_iterator(".")) {
    if (entry.path().stem() != "log") continue;
    const std::size_t own = occurrences(read(entry.path()), " final_fit ");
    BOOST_TEST(own > kEvents / 4);
    events += own;
    ++ranks;
  }
  BOOST_TEST(ranks == 3U);
  BOOST_TEST(events == kEvents);
}

BOOST_AUTO_TEST_CASE(each_rank_reads_and_writes_its_own_share) {
  // The kernel counts the bytes of the children that a shell has waited for.
  shell(
      "twintrack simulate --detector alice-its --frames 1 --dndeta 500 --one-collision-per-frame --events 72 -o "
      "events.h5");
  shell(kLaunch + "-n 3 sh -c '" + kSerialRun +
        "--mpi --batch 6 && grep char /proc/$$/io >bytes.$OMPI_COMM_WORLD_RANK'");
  const auto input = static_cast<double>(read("events.h5").size()),
             output = static_cast<double>(read("tracks.h5").size());
  for (int rank = 0; rank < 3; ++rank) {
    std::istringstream counts(read(fmt::format("bytes.{}", rank)));
    std::string label;
    double read_bytes = 0, written_bytes = 0;
    counts >> label >> read_bytes >> label >> written_bytes;
    BOOST_TEST(read_bytes < 0.6 * input);
    BOOST_TEST((written_bytes > 0.25 * output && written_bytes < 0.42 * output), written_bytes / output);
  }
}

BOOST_AUTO_TEST_CASE(a_file_of_several_rounds_keeps_its_order) {
  // Three events that are each larger than a part, so that the second round lacks one.
  shell("twintrack simulate --detector alice-tpc --dndeta 600 --events 3 -o events.h5");
  const std::string run = "twintrack run tpc events.h5 --backend reference -o ";
  shell(fmt::format("{1} expected.h5 && {0} -n 2 {1} tracks.h5", kLaunch, run));
  BOOST_TEST(io::EventsReader("events.h5").hit_count() > 750'000U);
  check_tracks_are_expected();
}

BOOST_AUTO_TEST_CASE(ranks_may_outnumber_the_events_in_every_method) {
  for (const auto& [method, detector] : {std::pair("tpc", "alice-tpc"), {"gbts", "trackml"}, {"triplets", "trackml"}}) {
    shell(fmt::format("twintrack simulate --detector {} --preset pp --frames 1 --events 2 -o events.h5", detector));
    const std::string run = fmt::format("twintrack run {} events.h5 --backend reference --dump-stages -o ", method);
    shell(fmt::format("{1} expected.h5 && {0} -n 3 {1} tracks.h5 --repeat 1", kLaunch, run));
    check_tracks_are_expected();
  }
}

BOOST_AUTO_TEST_CASE(a_failing_rank_ends_the_job_with_its_message) {
  const auto fail = [](const std::string& first, const std::string& second, int status) {
    const std::string said = shell(fmt::format("{} -n 1 {} --mpi : -n 1 {} --mpi", kLaunch, first, second), status);
    BOOST_TEST(occurrences(said, "twintrack: error") == 1U, said);
    BOOST_TEST(!std::filesystem::exists("tracks.h5"));
    return said;
  };
  const std::string absent = "twintrack run its absent.h5 -o tracks.h5";
  check_contains(fail(absent, absent, 2), "error in rank 0 of 2");
  check_contains(fail(kSerialRun, absent, 2), "error in rank 1 of 2");
  check_contains(fail(kSerialRun, kRun + "--device 99", 3), "error in rank 1 of 2");
  check_contains(fail(kSerialRun, kSerialRun + "--set passes.0.min_pt=0.37", 2), "other settings than the first");
  shell(fmt::format("twintrack simulate --detector alice-its --frames 1 --dndeta 1 --events {} -o other.h5", kEvents));
  check_contains(fail(kSerialRun, "twintrack run its other.h5 -o tracks.h5", 2), "differs from node to node");
}

BOOST_AUTO_TEST_CASE(bad_input_on_any_rank_leaves_nothing_of_a_short_run) {
  for (const int event : {4, 5}) {
    shell(fmt::format(
        R"(awk 'BEGIN {{ print "event,x,y,z,frame"; for (e = 0; e < 8; ++e) print e ",393,0,0," (e == {}) }}' )"
        "| twintrack import --detector alice-its /dev/stdin -o events.h5",
        event));
    const std::string run = "-n 2 twintrack run gbts events.h5 -o tracks.h5 --backend reference --batch 1";
    check_contains(shell(kLaunch + run, 2), fmt::format("error in rank {} of 2", event % 2));
    BOOST_TEST(listing().find("checkpoint") == std::string::npos);
  }
}

BOOST_AUTO_TEST_CASE(a_killed_rank_ends_the_job_and_other_ranks_resume_it) {
  for (const bool first_dies : {true, false}) {
    const std::string spared = kSerialRun + "--mpi", doomed = logging(spared);
    shell(fmt::format("{} -n 1 {} : -n 1 {} & {}", kLaunch, first_dies ? doomed : spared, first_dies ? spared : doomed,
                      signal_midway("KILL")),
          128 + SIGKILL);
    BOOST_TEST(!std::filesystem::exists("tracks.h5"));
    const std::size_t resumed = resumed_events(shell(fmt::format("{} -n 3 {} --resume", kLaunch, kSerialRun)));
    BOOST_TEST((resumed > 0 || !first_dies));  // the other may die before the first has a batch
    check_tracks_are_expected();
    shell("rm tracks.h5 log pid");
    BOOST_TEST(listing() == "events.h5 expected.h5");
  }
}

BOOST_AUTO_TEST_CASE(events_that_another_rank_leaves_out_are_named) {
  const std::string said =
      shell(fmt::format("{0} -n 1 {1} --mpi : -n 1 {1} --mpi --memory-limit 20K", kLaunch, kSerialRun), 3);
  check_contains(said, fmt::format("event {} (", kEvents - 1));
  check_contains(shell("twintrack diff expected.h5 tracks.h5", 1), "incomplete");
}

BOOST_AUTO_TEST_CASE(ranks_with_outputs_of_their_own_work_alone) {
  shell(fmt::format("{} -n 1 {} --mpi : -n 1 twintrack run its events.h5 -o second.h5 --backend reference --mpi",
                    kLaunch, kSerialRun));
  check_tracks_are_expected();
  shell("twintrack diff expected.h5 second.h5");
}

BOOST_AUTO_TEST_CASE(a_wrapper_shares_the_run_but_a_script_may_call_it_in_any_rank_and_often) {
  check_contains(shell(kLaunch + "-n 2 timeout 100 " + kSerialRun), "in 2 ranks");
  const std::string only_first = "-n 2 sh -c '[ $OMPI_COMM_WORLD_RANK != 0 ] || ";
  shell("rm tracks.h5; " + kLaunch + only_first + kSerialRun + "&& " +
        "twintrack run its events.h5 --backend reference -o $OMPI_COMM_WORLD_RANK.h5'");
  check_tracks_are_expected();
  check_contains(shell("TWINTRACK_MPI_START_SECONDS=1 " + kLaunch + "-n 1 sleep 100 : -n 1 " + kSerialRun + "--mpi", 2),
                 "MPI has not started");
}

BOOST_AUTO_TEST_CASE(the_launcher_of_another_mpi_is_refused) {
  for (const char* const launcher : {"PMI_SIZE=2 PMI_RANK=0 ", "PALS_RANKID=1 "}) {
    const std::string alone = kConfined + "OMPI_MCA_ess_singleton_isolated=1 ";
    check_contains(shell(fmt::format("{}{}{}--mpi", alone, launcher, kSerialRun), 3), "the MPI that it was built with");
    BOOST_TEST(listing() == "events.h5 expected.h5");
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_CASE(processes_that_cannot_be_connected_say_so, WithJob) {
  shell("ln -s \"$(command -v timeout)\" slurmstepd");
  const std::string srun = "SLURM_STEP_NUM_TASKS=2 ./slurmstepd 100 ";
  check_contains(shell(srun + kSerialRun), "tracks all of its events alone");
  check_tracks_are_expected();
  check_contains(shell(srun + kSerialRun + "--mpi", 3), "--mpi was given, but");
  check_contains(shell(srun + "flock tracks.h5.checkpoint " + kSerialRun, 2), "may need --mpi");
}

}  // namespace twintrack::test
