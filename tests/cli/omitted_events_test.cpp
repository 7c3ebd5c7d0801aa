// One event that is too much work blocks nothing else, and can be tracked later by itself.
#include <nlohmann/json.hpp>

#include "io/events/writer.hpp"
#include "tests/cli/shell.hpp"
#include "validation/simulation/simulator.hpp"

namespace twintrack::test {

/// The second of three events has ten times the particles of the others, and alone needs more than `limit`.
struct WithDenseEvent : InShell {
  static inline const std::string kRun = "twintrack run its e.h5 --backend reference -o t.h5 ";
  std::string limit;

  WithDenseEvent() {
    io::Description description = io::load_description("alice-its");
    description.detector = simulation::Simulator(description.detector, {}).detector();
    io::EventsWriter writer("e.h5", description, {true, true});
    for (const std::int64_t id : {0, 1, 2}) {
      simulation::Settings settings;
      settings.frames = 1;
      settings.one_collision_per_frame = true;
      settings.dndeta = id == 1 ? 100 : 10;
      simulation::Sample sample;
      simulation::Simulator(description.detector, settings).append_event(id, sample);
      writer.append(sample.events, sample.truth);
    }
    writer.commit();
    int steps = 1024;
    do {
      limit = fmt::format("--set max_work={} ", steps /= 2);
    } while (steps > 1 && shell(fmt::format("{}{}|| true", kRun, limit)).find("left out") == std::string::npos);
  }
};

BOOST_FIXTURE_TEST_SUITE(omitted_events, WithDenseEvent)

BOOST_AUTO_TEST_CASE(the_kept_events_are_scored_and_compared) {
  shell(kRun + limit, 3);
  const auto score = nlohmann::json::parse(shell("twintrack score e.h5 t.h5 --json /dev/stdout 2>text", 2));
  check_contains(read("text"), "t.h5 is incomplete: it lacks 1 event (1)");
  BOOST_TEST(score["events"] == 2);
  BOOST_TEST(score["missing_events"] == nlohmann::json::array({1}));
  BOOST_TEST(score["efficiency"].get<double>() > 0.9);

  shell("twintrack run its e.h5 --backend reference -o whole.h5");
  const std::string compared = shell("twintrack compare whole.h5 t.h5", 1);
  BOOST_TEST(compared.starts_with("identical"), compared);
  check_contains(compared, "it lacks 1 event (1)");
  check_contains(shell("twintrack report e.h5 t.h5 -o r.html", 2), "it lacks 1 event (1)");
  check_contains(read("r.html"), "<td>events</td><td>2</td>");
#if TWINTRACK_HAS_OFFLOAD
  const std::string validated = shell("twintrack validate its e.h5 " + limit, 3);
  check_contains(validated, "\nincomplete: compared ");
  BOOST_TEST(validated.find("compared 0 ") == std::string::npos, validated);
#endif
}

BOOST_AUTO_TEST_CASE(the_named_limit_and_resume_track_only_that_event) {
  for (const std::string form : {"--checksum-stages ", "--lean "}) {
    const std::string refusal = shell(kRun + form + limit, 3);
    const std::size_t end = refusal.find(" would do"), start = refusal.rfind("--set", end);
    BOOST_REQUIRE_MESSAGE(end != std::string::npos, refusal);
    // With a limit of 1, any event that was tracked again would be refused.
    check_contains(shell(kRun + form + "--resume --set max_work=1", 3), "incomplete: 1 event ");
    check_contains(shell(kRun + form + "--resume " + refusal.substr(start, end - start)), "tracking only the 1 event");
    shell(fmt::format("mv t.h5 resumed.h5 && {}{} && twintrack diff resumed.h5 t.h5 && twintrack score e.h5 resumed.h5",
                      kRun, form));
  }
  shell(kRun + limit, 3);
  check_contains(shell(kRun + "--resume --set mass=0.2"), "starting anew");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
