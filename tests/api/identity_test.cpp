// The library gives the command's bits, however it is called.
#include <algorithm>
#include <cfenv>
#include <future>
#include <numeric>
#include <random>

#include "io/tracks/reader.hpp"
#include "tests/api/fixture.hpp"

namespace twintrack::test {
namespace {

using Words = std::vector<std::uint32_t>;
using NamedWords = std::map<std::string, Words>;

template <class... Values>
void add_words(Words& words, Values... values) {
  (words.push_back(std::bit_cast<std::uint32_t>(values)), ...);
}

void add_state(NamedWords& words, const std::string& prefix, const v1::State& state) {
  add_words(words[prefix + "_state"], state.alpha, state.x, state.y, state.z, state.sin_phi, state.tan_lambda,
            state.q_over_pt);
  if (!state.covariance) return;
  for (const float value : *state.covariance) add_words(words[prefix + "_covariance"], value);
}

/// The members of the tracks and vertices, as the tracks file would hold them.
NamedWords members_of(const std::vector<v1::Result>& results) {
  NamedWords words;
  for (const v1::Result& result : results) {
    for (const v1::Track& track : result.tracks()) {
      add_state(words, "tracks/inner", track.inner);
      if (track.outer) add_state(words, "tracks/outer", *track.outer);
      const v1::Perigee perigee = track.perigee.value_or(v1::Perigee{});
      add_words(words["tracks/perigee"], perigee.d0, perigee.z0, perigee.phi, perigee.theta, perigee.q_over_p);
      for (const float value : perigee.covariance) add_words(words["tracks/perigee_covariance"], value);
      add_words(words["tracks/perigee_beam"], perigee.beam_x, perigee.beam_y);
      add_words(words["tracks/flags"], (track.fit_failed ? 1 : 0) + (track.has_outliers ? 2 : 0) +
                                           (track.perigee ? 0 : 4) + (track.search_capped ? 8 : 0));
      add_words(words["tracks/chi2"], track.chi2);
      add_words(words["tracks/ndf"], track.ndf);
      if (track.mass) {
        add_words(words["tpc_tracks/dedx"], track.dedx.value_or(0));
        add_words(words["tpc_tracks/mass"], *track.mass);
      }
      add_words(words["tracks/frame"], track.frame);
      add_words(words["tracks/hit_count"], static_cast<std::uint32_t>(track.hit_ids.size()));
      add_words(words["tracks/vertex"], static_cast<std::uint32_t>(track.vertex.value_or(UINT32_MAX)));
    }
    for (const v1::Decay& decay : result.decays()) {
      add_words(words["decays/positive_track"], static_cast<std::uint32_t>(decay.positive_track));
      add_words(words["decays/negative_track"], static_cast<std::uint32_t>(decay.negative_track));
      add_words(words["decays/vertex"], static_cast<std::uint32_t>(decay.vertex.value_or(UINT32_MAX)));
      add_words(words["decays/pdg"], decay.pdg);
      for (const float value : decay.covariance) add_words(words["decays/covariance"], value);
      for (const auto& [name, value] : {std::pair("mass", decay.mass),
                                        {"sigma_mass", decay.sigma_mass},
                                        {"x", decay.x},
                                        {"y", decay.y},
                                        {"z", decay.z},
                                        {"px", decay.px},
                                        {"py", decay.py},
                                        {"pz", decay.pz},
                                        {"mass_k0s", decay.mass_k0s},
                                        {"mass_lambda", decay.mass_lambda},
                                        {"mass_antilambda", decay.mass_antilambda},
                                        {"mass_photon", decay.mass_photon},
                                        {"chi2", decay.chi2},
                                        {"pointing_chi2", decay.pointing_chi2}}) {
        add_words(words[fmt::format("decays/{}", name)], value);
      }
    }
    for (const v1::Vertex& vertex : result.vertices()) {
      add_words(words["vertices/x"], vertex.x);
      add_words(words["vertices/y"], vertex.y);
      add_words(words["vertices/z"], vertex.z);
      add_words(words["vertices/contributors"], vertex.contributors);
      add_words(words["vertices/frame"], vertex.frame);
      for (const float value : vertex.covariance) add_words(words["vertices/covariance"], value);
    }
  }
  return words;
}

Words words_of(const std::vector<v1::Result>& results, const std::string& name, const Column& stored) {
  Words words;
  for (const v1::Result& result : results) {
    const v1::Column column = result.column(name);
    BOOST_CHECK_EQUAL(column.width, stored.width);
    for (const double value : column.values) {
      if (stored.type == ValueType::kFloat32) add_words(words, static_cast<float>(value));
      if (stored.type == ValueType::kInt32) add_words(words, static_cast<std::int32_t>(value));
      if (stored.type == ValueType::kUint32) add_words(words, static_cast<std::uint32_t>(value));
    }
  }
  return words;
}

void check_equals_file(const std::vector<v1::Result>& results, const std::string& path) {
  const io::TracksReader reader(path);
  const io::TracksPart file = reader.read(0, reader.event_ids().size());
  BOOST_REQUIRE_EQUAL(results.size(), file.event_ids.size());
  BOOST_REQUIRE_GT(file.results["tracks"].rows(), 3);
  std::vector<std::uint64_t> hit_ids;
  for (std::size_t e = 0; e < results.size(); ++e) {
    BOOST_CHECK_EQUAL(results[e].event_id(), file.event_ids[e]);
    for (const v1::Track& track : results[e].tracks()) {
      hit_ids.insert(hit_ids.end(), track.hit_ids.begin(), track.hit_ids.end());
    }
  }
  BOOST_CHECK(hit_ids == file.hit_ids);

  NamedWords members = members_of(results);
  std::size_t columns = 0;
  for (const Table& table : file.results.tables) {
    for (const Column& column : table.columns) {
      const std::string name = table.name + "/" + column.name;
      BOOST_CHECK_MESSAGE(words_of(results, name, column) == column.words, name);
      if (members.contains(name) || name.ends_with("_state") || name.ends_with("covariance")) {
        BOOST_CHECK_MESSAGE(members[name] == column.words, name << " as a member");
      }
      members.erase(name);
      ++columns;
    }
  }
  BOOST_CHECK(members.empty());
  BOOST_CHECK_EQUAL(results[0].column_names().size(), columns);
}

void shuffle_hits(v1::Event& event) {
  // Equal seeds give every column the same permutation.
  const auto shuffle = [](auto&... columns) { (std::ranges::shuffle(columns, std::mt19937(1)), ...); };
  shuffle(event.hit_id, event.x, event.y, event.z, event.layer, event.frame, event.width, event.sector, event.time,
          event.alpha, event.sigma_u, event.sigma_v, event.deposit);
}

struct AgainstCommand : WithLibrary {
  /// Tracks events.h5 with the command, and `sample` with its hits shuffled on every device.
  static void check_everywhere(const std::string& method, Sample sample, const std::string& setting = "") {
    shell(fmt::format("twintrack run {} events.h5 --backend reference -o tracks.h5 {}", method,
                      setting.empty() ? "" : "--set " + setting));
    std::ranges::for_each(sample.events, shuffle_hits);
    const std::vector<v1::Device> devices = v1::list_devices();
    BOOST_CHECK_EQUAL(devices.back().backend == v1::Backend::kOffload, kHasOffload);
    for (const v1::Device& device : devices) {
      BOOST_TEST_INFO_SCOPE(method << " on " << device.name);
      v1::Options options{.backend = device.backend, .device = device.id};
      if (!setting.empty()) options.settings = {setting};
      v1::Tracker tracker(sample.detector, method, options);
      BOOST_CHECK_EQUAL(tracker.devices().at(0).name, device.name);
      check_equals_file(tracker.run(sample.events), "tracks.h5");
    }
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(identity, AgainstCommand)

BOOST_AUTO_TEST_CASE(its_with_own_errors_field_and_beam) {
  const Sample sample = simulate(std::string(kSmallIts) + " --error-spread 2 --field -0.4 --beam 0.3,-0.2");
  BOOST_CHECK(!sample.events[0].alpha.empty() && !sample.events[0].sigma_v.empty());
  check_everywhere("its", sample, "passes.0.min_pt=0.3");
}

BOOST_AUTO_TEST_CASE(tpc_triggered_and_continuous) {
  check_everywhere("tpc", simulate(kSmallTpc));
  const Sample continuous = simulate(std::string(kSmallTpc) + " --continuous --frames 2");
  BOOST_CHECK(continuous.events[0].z.empty() && !continuous.events[0].time.empty());
  check_everywhere("tpc", continuous);
}

BOOST_AUTO_TEST_CASE(joined_tracks_and_their_decays) {
  check_everywhere("its-tpc", simulate("--detector alice-barrel --dndeta 40 --continuous --frames 2", 1));
  shell("twintrack export tracks.h5 --decays d.csv");
  const v1::Decay first = v1::Tracker(load().detector, "its-tpc", on_reference()).run(load().events[0]).decays().at(0);
  check_contains(read("d.csv"), "event,decay_id,positive_track_id,negative_track_id,vertex_id,pdg,mass,sigma_mass,x,");
  check_contains(read("d.csv"), fmt::format("\n0,0,{},{},", first.positive_track, first.negative_track));
  check_contains(read("d.csv"), fmt::format(",{},{},{},{},", first.pdg, first.mass, first.sigma_mass, first.x));
  shell(
      "twintrack run its-tpc events.h5 --backend reference --lean -o lean.h5 && twintrack export lean.h5 --decays "
      "lean.csv");
  BOOST_CHECK(read("lean.csv") == read("d.csv"));
  check_contains(
      shell("twintrack run its events.h5 --backend reference -o its.h5 && twintrack export its.h5 --decays none.csv",
            2),
      "gave no decays");
}

BOOST_AUTO_TEST_CASE(gbts_and_triplets) {
  const Sample sample = simulate("--detector trackml --dndeta 0.1");
  check_everywhere("gbts", sample);
  check_everywhere("triplets", sample);
}

BOOST_AUTO_TEST_CASE(whole_events) { check_everywhere("ckf", simulate("--detector acts-generic --dndeta 0.05", 1)); }

BOOST_AUTO_TEST_CASE(own_ids_widths_and_vertices_match_an_import) {
  Sample sample = simulate("--detector alice-its --preset pp --frames 1 --one-collision-per-frame --dndeta 10", 1);
  const v1::Vertex found = v1::Tracker(sample.detector, "its", on_reference()).run(sample.events[0]).vertices().at(0);
  const v1::Event& simulated = sample.events[0];
  v1::Event event{.x = simulated.x, .y = simulated.y, .z = simulated.z, .id = -7};
  event.vertices = {{.z = found.z, .sigma_z = 0.05F}};
  std::string hits = "event,hit_id,x,y,z,width\n";
  for (std::size_t i = 0; i < event.x.size(); ++i) {
    event.hit_id.push_back((1ULL << 40U) - 3 * i);
    event.width.push_back(0.125F);
    hits += fmt::format("-7,{},{},{},{},0.125\n", event.hit_id[i], double{event.x[i]}, double{event.y[i]},
                        double{event.z[i]});
  }
  write("hits.csv", hits);
  write("vertices.csv", fmt::format("event,x,y,z,sigma_z\n-7,0,0,{},0.05\n", double{found.z}));
  shell("twintrack import --detector alice-its hits.csv --vertices vertices.csv -o events.h5");
  check_everywhere("its", {v1::Detector::load("alice-its"), {event}});
  check_everywhere("its", load());
  BOOST_CHECK(load().events[0].width == event.width);
  const v1::Result result = v1::Tracker(sample.detector, "its", on_reference()).run(event);
  check_values(result.column("vertices/source").values, {2});
}

BOOST_AUTO_TEST_CASE(absent_columns_are_found_or_counted) {
  for (const auto& [method, options] : {std::pair("its", kSmallIts), std::pair("tpc", kSmallTpc)}) {
    Sample sample = simulate(options);
    for (v1::Event& event : sample.events) std::iota(event.hit_id.begin(), event.hit_id.end(), 0);
    std::ranges::fill(sample.events[1].deposit, 0.0F);
    v1::Tracker tracker(sample.detector, method, on_reference());
    const auto expected = bits_of(tracker.run(sample.events));
    v1::Event& bare = sample.events[1];
    bare = {.x = bare.x, .y = bare.y, .z = bare.z, .frame = bare.frame, .frame_count = bare.frame_count};
    const std::vector<v1::Result> results = tracker.run(sample.events);
    BOOST_CHECK(bits_of(results) == expected);
    BOOST_CHECK_EQUAL(results[1].event_id(), 1);
  }
}

BOOST_AUTO_TEST_CASE(batches_devices_threads_and_rounding_change_nothing) {
  const Sample sample = simulate(kSmallIts, 4);
  v1::Tracker reference(sample.detector, "its", on_reference());
  const auto expected = bits_of(reference.run(sample.events));

  v1::Tracker shared(sample.detector, "its");
  std::vector<std::future<v1::Result>> calls;
  calls.reserve(sample.events.size());
  for (const v1::Event& event : sample.events) {
    calls.push_back(std::async(std::launch::async, [&] { return shared.run(event); }));
  }
  std::vector<v1::Result> singly;
  singly.reserve(calls.size());
  for (auto& call : calls) singly.push_back(call.get());
  BOOST_CHECK(bits_of(singly) == expected);

  write("settings.toml", reference.settings());
  const v1::Options options{
      .settings_file = "settings.toml", .device = kHasOffload ? "host,host" : "auto", .batch_events = 1, .streams = 2};
  std::fesetround(FE_UPWARD);
  v1::Tracker spread(sample.detector, "its", options);
  const std::vector<v1::Result> results = spread.run(sample.events);
  const int callers_rounding = std::fegetround();
  std::fesetround(FE_TONEAREST);
  BOOST_CHECK_EQUAL(callers_rounding, FE_UPWARD);
  BOOST_CHECK_EQUAL(spread.devices().size(), kHasOffload ? 2 : 1);
  BOOST_CHECK(bits_of(results) == expected);
}

BOOST_AUTO_TEST_CASE(kinematics_of_a_state) {
  const v1::State state{.alpha = 3, .x = 2, .z = 5, .sin_phi = 0.5F, .tan_lambda = 0.75F, .q_over_pt = -4};
  BOOST_CHECK_EQUAL(state.pt(), 0.25F);
  BOOST_CHECK_EQUAL(state.charge(), -1);
  BOOST_CHECK_CLOSE(state.eta(), 0.693147F, 1e-3F);
  BOOST_CHECK_CLOSE(state.phi(), -2.759587F, 1e-3F);
  BOOST_CHECK_CLOSE(state.global_position()[0], -1.979985F, 1e-3F);
  BOOST_CHECK_CLOSE(state.global_position()[1], 0.282240F, 1e-3F);
  BOOST_CHECK(v1::State{}.charge() == 0 && std::isinf(v1::State{}.pt()));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
