// Runs that are killed or run out of disk, and --resume.
#include <csignal>

#include "io/events/reader.hpp"
#include "io/tracks/checkpoint.hpp"
#include "tests/jobs/fixture.hpp"

namespace twintrack::test {
namespace {

struct WithStoppedJob : WithJob {
  static void stop(const std::string& command, int signal) {
    shell(logging(command) + " & " + signal_midway(std::to_string(signal)), 128 + signal);
    shell("rm log pid");
  }
};

/// Containers often forbid it. The test with a limit on file sizes runs everywhere.
bool can_mount(boost::unit_test::test_unit_id /*test*/) {
  std::FILE* const attempt = popen("unshare -rm mount -t tmpfs none . 2>/dev/null", "r");
  return attempt != nullptr && pclose(attempt) == 0;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(resume, WithStoppedJob)

BOOST_AUTO_TEST_CASE(a_killed_run_spares_the_earlier_output_and_resumes_to_the_same_bits) {
  for (const int signal : {SIGTERM, SIGUSR1, SIGUSR2, SIGKILL}) {
    write("tracks.h5", "earlier");
    stop(kSerialRun, signal);
    BOOST_TEST(read("tracks.h5") == "earlier");
    if (signal == SIGKILL) check_contains(shell("twintrack export tracks.h5.*.partial --hits hits.csv", 2), ".partial");
    if (signal != SIGKILL) BOOST_TEST(listing() == "events.h5 expected.h5 tracks.h5 tracks.h5.checkpoint");

    const std::size_t resumed = resumed_events(shell(kRun + "--resume --batch 7"));
    BOOST_TEST((resumed > 0 && resumed < kEvents), resumed);
    check_tracks_are_expected();
    BOOST_TEST(listing() == "events.h5 expected.h5 tracks.h5");
  }
}

BOOST_AUTO_TEST_CASE(a_resumed_run_can_be_killed_again) {
  stop(kSerialRun, SIGKILL);
  const std::size_t first = resumed_events(shell(
      "cp tracks.h5.checkpoint t.h5.checkpoint && twintrack run its events.h5 -o t.h5 --backend reference --resume"));
  stop(kSerialRun + "--resume", SIGKILL);
  const std::size_t resumed = resumed_events(shell(kSerialRun + "--resume --timing timing.json"));
  BOOST_TEST((first > 0 && resumed > first), first << " events, then " << resumed);
  check_tracks_are_expected();
  BOOST_TEST(timing()["resumed_events"] == resumed);
  BOOST_TEST(timing()["events_per_second"].get<double>() * timing()["seconds"].get<double>() == kEvents - resumed + 0.0,
             boost::test_tools::tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(a_full_disk_is_named_and_the_run_resumes) {
  write("tracks.h5", "earlier");
  const std::string messages = shell("ulimit -f 400; " + kSerialRun + "--batch 1", 2);
  check_contains(messages, "cannot write: File too large");
  check_contains(messages, "add --resume");
  BOOST_TEST(read("tracks.h5") == "earlier");
  BOOST_TEST(listing() == "events.h5 expected.h5 tracks.h5 tracks.h5.checkpoint");
  BOOST_TEST(resumed_events(shell(kSerialRun + "--resume")) > 0U);
  check_tracks_are_expected();
}

BOOST_AUTO_TEST_CASE(what_is_left_of_a_damaged_checkpoint_is_used) {
  stop(kSerialRun, SIGTERM);
  const std::string whole = read("tracks.h5.checkpoint");
  std::string flipped = whole;
  flipped[whole.find_first_not_of('\0', whole.find(std::string(64, '\0'), whole.size() / 4))] ^= 1;  // starts a chunk
  const std::size_t all = resumed_events(shell(kSerialRun + "--resume"));
  for (const std::string& damaged : {flipped, whole.substr(0, whole.size() / 2), std::string(whole.size(), '\0')}) {
    write("tracks.h5.checkpoint", damaged);
    BOOST_TEST(resumed_events(shell(kSerialRun + "--resume")) < all);
    check_tracks_are_expected();
  }
  write("tracks.h5.checkpoint", whole.substr(0, 600));
  check_contains(shell(kSerialRun + "--resume"), "the start of tracks.h5.checkpoint is damaged");
}

BOOST_AUTO_TEST_CASE(another_run_is_not_resumed) {
  stop(kSerialRun, SIGTERM);
  const std::string checkpoint = read("tracks.h5.checkpoint");
  shell("twintrack simulate --detector alice-its --frames 1 --dndeta 5 --seed 2 -o other.h5");
  check_contains(shell("twintrack run its other.h5 -o tracks.h5 --resume", 2), "from a run with other events");
  check_contains(shell(kSerialRun + "--resume --set passes.0.min_pt=0.37", 2), "other settings");
  check_contains(shell(kSerialRun + "--resume --checksum-stages", 2), "--checksum-stages");
  check_contains(shell(kSerialRun + "--resume --lean", 2), "--lean");
  shell(kSerialRun + "--set misspelt=1", 2);
  BOOST_TEST((read("tracks.h5.checkpoint") == checkpoint));
  check_contains(shell("twintrack run its other.h5 -o tracks.h5"), "starting anew");
  BOOST_TEST(listing() == "events.h5 expected.h5 other.h5 tracks.h5");
}

BOOST_AUTO_TEST_CASE(an_event_that_was_left_out_is_named_again_after_a_resume) {
  const std::string tight = kSerialRun + "--batch 1 --memory-limit 20K ";
  check_contains(shell("ulimit -f 40; " + tight, 2), "add --resume");
  const std::string messages = shell(tight + "--resume", 3);
  BOOST_TEST(resumed_events(messages) > 0U);
  check_contains(messages, "event 0 (");
  check_contains(messages, fmt::format("incomplete: {} events", kEvents));
}

BOOST_AUTO_TEST_CASE(a_file_in_the_place_of_the_checkpoint_is_left_alone) {
  write("tracks.h5.checkpoint", "my notes");
  check_contains(shell(kSerialRun + "--resume", 2), "another kind of file");
  check_contains(shell(kSerialRun), "going on without one");
  BOOST_TEST(read("tracks.h5.checkpoint") == "my notes");

  shell("rm tracks.h5.checkpoint && ln -s elsewhere tracks.h5.checkpoint");
  check_contains(shell(kSerialRun), "it is a symbolic link");
  shell("test -f tracks.h5 -a ! -L tracks.h5 && rm tracks.h5.checkpoint");

  write("tracks.h5.checkpoint", "");
  check_contains(shell("flock tracks.h5.checkpoint " + kSerialRun + "--resume", 2), "another run is using it");
  shell("cp events.h5 t.h5.checkpoint");
  check_contains(shell("twintrack run its t.h5.checkpoint -o t.h5", 2), "also an input");
  check_contains(shell("twintrack run its events.h5 -o ./events.h5 --resume", 2), "also an input");
}

// These were written by release 0.1.0. Never write them again.
BOOST_AUTO_TEST_CASE(a_checkpoint_of_format_version_1_still_opens) {
  shell("cp '" TWINTRACK_SOURCE_DIR "'/tests/jobs/stored/v1.checkpoint old.checkpoint");
  const io::RandomFile file("old.checkpoint", "old.checkpoint");
  io::CheckpointV1 checkpoint = io::CheckpointV1::read(file).value();
  BOOST_TEST(checkpoint.run.method == "its");
  std::vector<std::int64_t> events;
  std::size_t tracks = 0;
  io::TracksPart part;
  for (std::string omission; checkpoint.next(part, omission);) {
    events.insert(events.end(), part.event_ids.begin(), part.event_ids.end());
    tracks += part.results["tracks"].rows();
    BOOST_TEST(part.hit_ids.size() == part.results["track_hits"].rows());
  }
  check_values(events, {0, 1, 2, 3, 4, 5});
  BOOST_TEST(tracks == 25U);
}

BOOST_AUTO_TEST_CASE(a_run_of_release_0_1_0_is_done_anew_and_its_outputs_are_known_to_be_of_the_same_events) {
  shell("cp '" TWINTRACK_SOURCE_DIR "'/tests/jobs/stored/stopped-v1/* .");
  const std::string run = "twintrack run its small.h5 --backend reference -o ";
  check_contains(shell(run + "t.h5 --resume"), "whose results may differ");
  shell(run + "fresh.h5 && twintrack diff t.h5 fresh.h5");
  const std::string verdict = shell("twintrack diff t.h5 finished.h5", 1);
  BOOST_TEST(verdict.find("other events") == std::string::npos, verdict);
  shell("twintrack score small.h5 t.h5 && twintrack score small.h5 finished.h5");
  const std::string regress = "twintrack regress its small.h5 --backend reference --baseline baseline.json";
  check_contains(shell(regress, 1), "differs first in event 0");
  shell(regress + " --by physics");
  check_contains(shell("twintrack regress its events.h5 --backend reference --baseline baseline.json", 2),
                 "from other events");
}

BOOST_AUTO_TEST_CASE(a_checkpoint_from_other_algorithms_is_not_mixed_in) {
  stop(kSerialRun, SIGTERM);
  {
    const io::RandomFile file("tracks.h5.checkpoint", "the checkpoint");
    io::CheckpointHead head = io::CheckpointHead::read(file).value();
    head.run.algorithms += " changed";
    head.write(file);
  }
  check_contains(shell(kSerialRun + "--resume"), "whose results may differ");
  check_tracks_are_expected();
}

BOOST_AUTO_TEST_CASE(the_finished_part_becomes_the_output_where_it_lies) {
  stop(kSerialRun, SIGKILL);
  const std::string node = shell("stat -c %i tracks.h5.checkpoint"), before = read("tracks.h5.checkpoint");
  shell(kSerialRun + "--resume");
  BOOST_TEST(shell("stat -c %i tracks.h5") == node);
  // Only the places that were still empty have changed, and the signature.
  const std::string after = read("tracks.h5");
  std::size_t changed = 0;
  for (std::size_t i = 1024; i < before.size() / 2; ++i) changed += before[i] != 0 && before[i] != after[i];
  BOOST_TEST(changed == 0U);
  shell("mv tracks.h5 tracks.h5.checkpoint");
  check_contains(shell(kSerialRun + "--resume", 2), "another kind of file");
}

BOOST_AUTO_TEST_CASE(a_run_without_a_checkpoint_leaves_nothing) {
  stop(kSerialRun + "--no-checkpoint", SIGTERM);
  BOOST_TEST(listing() == "events.h5 expected.h5");
}

BOOST_AUTO_TEST_CASE(the_next_run_removes_what_a_dead_one_left_and_nothing_else) {
  const std::string of_other_output = write("tracks.h5.b.1-0@node.partial", "");
  write("tracks.h5.mine.partial", "");
  for (const char* options : {"", "--no-checkpoint"}) {
    stop(kSerialRun + options, SIGKILL);
    shell(kSerialRun + "--no-checkpoint");
    BOOST_TEST(listing() == "events.h5 expected.h5 tracks.h5 " + of_other_output + " tracks.h5.mine.partial");
  }
}

BOOST_AUTO_TEST_CASE(of_two_runs_with_one_output_only_one_succeeds) {
  // The first run stands still while its log is not read.
  const auto meanwhile = [](const std::string& first, const std::string& second, int status) {
    return shell(fmt::format("{} & exec 3<log; head -c 50000 <&3 >/dev/null; {}; tail -n 1 <&3; wait $!",
                             logging(first), second),
                 status);
  };
  for (const std::string& run : {kSerialRun, kSerialRun + "--no-checkpoint"}) {
    const std::string said = meanwhile(run, run + "; echo status $?", 0);
    check_contains(said, "another run is writing it");
    check_contains(said, "status 2");
    check_tracks_are_expected();
  }
  // This is all that a run on another node does to it where locks do not reach that far.
  check_contains(meanwhile(kSerialRun, "rm tracks.h5 *.partial", 2), "another run has taken it over");
  BOOST_TEST(listing() == "events.h5 expected.h5 log pid tracks.h5.checkpoint");
}

BOOST_AUTO_TEST_CASE(the_lock_tells_whether_a_run_on_another_node_lives) {
  const std::string elsewhere = write("tracks.h5.99999999-0@elsewhere.partial", "");
  check_contains(shell("flock " + elsewhere + " " + kSerialRun, 2), elsewhere);
  BOOST_TEST(listing() == "events.h5 expected.h5 " + elsewhere);
  shell(kSerialRun);
  BOOST_TEST(listing() == "events.h5 expected.h5 tracks.h5");
}

BOOST_AUTO_TEST_CASE(the_checkpoint_of_a_linked_output_lies_beside_its_target) {
  shell("mkdir scratch && touch scratch/t.h5 && ln -s scratch/t.h5 tracks.h5");
  stop(kSerialRun, SIGTERM);
  BOOST_TEST(std::filesystem::exists("scratch/t.h5.checkpoint"));
  BOOST_TEST(resumed_events(shell(kSerialRun + "--resume")) > 0U);
  check_tracks_are_expected();
}

BOOST_AUTO_TEST_CASE(a_run_needs_no_more_disk_than_its_output_and_resumes_if_that_is_lacking,
                     *boost::unit_test::precondition(can_mount)) {
  const auto on_disk = [](double share, const std::string& commands) {
    const auto bytes = static_cast<std::size_t>(share * static_cast<double>(read("expected.h5").size()));
    return shell(
        fmt::format("mkdir -p disk && unshare -rm sh -ec 'mount -t tmpfs -o size={} none disk; {}; "
                    "cp disk/t.h5 tracks.h5'",
                    bytes, commands));
  };
  const std::string run = "twintrack run its events.h5 -o disk/t.h5 --backend reference ";
  on_disk(1.05, run);
  check_tracks_are_expected();
  const std::string said = on_disk(0.4, run + "--batch 10 || mount -o remount,size=50m disk; " + run + "--resume");
  check_contains(said, "No space left on device");
  BOOST_TEST(resumed_events(said) > 0U);
  check_tracks_are_expected();
}

BOOST_AUTO_TEST_CASE(a_fault_in_the_last_event_leaves_nothing_of_a_short_run) {
  // The last hit's position is a run of four bytes that the file has once. Its chunk's checksum gives it away.
  Events events;
  io::EventsReader("events.h5").read(events);
  const auto bytes_of = [](float value) { return std::string(std::bit_cast<std::array<char, 4>>(value).data(), 4); };
  std::string file = read("events.h5");
  write("events.h5", file.replace(file.rfind(bytes_of(events.x.back())), 4, bytes_of(9000)));
  check_contains(shell(kSerialRun + "--batch 1", 2), "/hits/x is damaged");
  BOOST_TEST(listing() == "events.h5 expected.h5");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
