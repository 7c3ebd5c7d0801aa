#include <limits>
#include <random>

#include "io/events/check.hpp"
#include "io/events/pad_planes.hpp"
#include "io/events/reader.hpp"
#include "io/events/writer.hpp"
#include "tests/io/helpers.hpp"

namespace twintrack::test {

/// An events file as another program might write it: two events, in 64-bit types, without the optional datasets.
struct ForeignFile : InScratchFolder {
  Events write_and_read() const {
    io::hdf5::OutputFile file("e.h5");
    file.set_text(".", "format", "twintrack-events");
    file.set_number(".", "format_version", version);
    file.set_text(".", "detector", kTwoLayers);
    for (const auto& [name, values] : integers) file.append<std::int64_t>(name, values);
    for (const auto& [name, values] : reals) file.append<double>(name, values);
    file.commit();
    Events events;
    io::EventsReader("e.h5").read(events);
    return events;
  }

  template <class T>
  void check_refused_with(std::map<std::string, std::vector<T>>& datasets, const std::string& name,
                          const std::vector<T>& values, const std::string& message) {
    const auto intact = datasets;
    datasets[name] = values;
    check_refused([&] { write_and_read(); }, message);
    datasets = intact;
  }

  std::int64_t version = 1;
  std::map<std::string, std::vector<std::int64_t>> integers{
      {"hits/offsets", {0, 2, 3}}, {"hits/hit_id", {4, 9, 1}}, {"hits/layer", {0, 1, 0}}};
  std::map<std::string, std::vector<double>> reals{
      {"hits/x", {10, 20, 0}}, {"hits/y", {0, 0, -10}}, {"hits/z", {0.1, 2, 3}}};
};

/// Adds an event of `hits` hits on the first layer, all made by one particle.
void add_event(std::int64_t id, std::uint32_t hits, Events& events, Truth& truth) {
  events.info.push_back({id, -1.5F, 0.25F, 0, 3});
  for (std::uint32_t i = 0; i < hits; ++i) {
    events.hit_id.push_back(2 * i);
    events.x.push_back(10);
    events.y.push_back(0);
    events.z.push_back(static_cast<float>(i % 50));
    events.layer.push_back(0);
    events.frame.push_back(i % 3);
    truth.hit_particle.push_back(id);
  }
  events.offsets.push_back(events.x.size());
  truth.particles.push_back({.id = static_cast<std::uint64_t>(id), .pz = 0.1, .charge = -1, .primary = true});
  truth.particle_offsets.push_back(truth.particles.size());
}

BOOST_FIXTURE_TEST_SUITE(events_file, ForeignFile)

BOOST_AUTO_TEST_CASE(bytes_and_checksum_do_not_depend_on_the_parts) {
  io::Description description = io::parse_description(kTwoLayers, "two.toml");
  description.detector.frame_length = 25;
  io::EventsWriter at_once("a.h5", description, {true, true});
  io::EventsWriter in_parts("b.h5", description, {true, true});
  Events all;
  Truth all_truth;
  for (const auto& [id, hits] : {std::pair(5, 70000), {2, 0}, {8, 40000}}) {
    Events one;
    Truth one_truth;
    add_event(id, hits, one, one_truth);
    add_event(id, hits, all, all_truth);
    in_parts.append(one, one_truth);
  }
  at_once.append(all, all_truth);
  at_once.commit();
  in_parts.commit();
  BOOST_CHECK(read("a.h5") == read("b.h5"));

  Events events;
  Truth truth;
  io::EventsReader whole("a.h5");
  whole.read(events, &truth);
  BOOST_CHECK(events.hit_id == all.hit_id && events.z == all.z && events.frame == all.frame);
  BOOST_CHECK(truth.hit_particle == all_truth.hit_particle);
  BOOST_TEST(whole.description().detector.frame_length == 25.0F);

  io::EventsReader parts("a.h5");
  parts.read(events, nullptr, 10);
  check_values(events.offsets, {0, 70000});
  BOOST_TEST(parts.checksum().text() != whole.checksum().text());
  parts.read(events, &truth, 40000);
  check_values(events.offsets, {0, 0, 40000});
  BOOST_TEST(events.info.at(1).id == 8);
  BOOST_TEST(events.info.at(1).beam_x == 0.25F);
  BOOST_TEST(truth.particles.at(1).id == 8U);
  BOOST_TEST(truth.particles.at(1).pz == 0.1);
  BOOST_TEST(parts.at_end());
  BOOST_TEST(parts.checksum().text() == whole.checksum().text());
}

BOOST_AUTO_TEST_CASE(an_uncommitted_file_leaves_the_earlier_one_alone) {
  write("a.h5", "earlier");
  {
    const io::EventsWriter abandoned("a.h5", io::parse_description(kTwoLayers, "two.toml"));
  }
  BOOST_TEST(listing() == "a.h5");
  BOOST_TEST(read("a.h5") == "earlier");
}

BOOST_AUTO_TEST_CASE(other_widths_are_converted_and_absent_columns_have_defaults) {
  integers["hits/frame"] = {0, 4, 0};
  const Events events = write_and_read();
  check_values(events.z, {0.1F, 2, 3});
  check_values(events.layer, {0, 1, 0});
  BOOST_TEST(events.info.at(0).frame_count == 5U);
  BOOST_TEST(events.info.at(1).id == 1);
  BOOST_TEST(events.info.at(1).field == 2.0F);
}

BOOST_AUTO_TEST_CASE(every_broken_promise_is_refused) {
  check_refused_with(integers, "hits/offsets", {0, 4, 3}, "e.h5: /hits/offsets goes backwards in row 2");
  check_refused_with(integers, "hits/offsets", {1, 2, 3}, "starts at 1");
  check_refused_with(integers, "hits/offsets", {0, 2, 4}, "/hits/hit_id has 3 rows, but there are 4 hits");
  check_refused_with(integers, "hits/hit_id", {4, 4, 1}, "event 0, hit_id 4: follows hit_id 4");
  check_refused_with(integers, "hits/hit_id", {4, 9, -1}, "/hits/hit_id has -1 in row 2");
  check_refused_with(integers, "hits/layer", {0, 65537, 0}, "has 65537 in row 1, outside the range of uint16");
  check_refused_with(integers, "hits/layer", {0, 2, 0}, "layer is 2, but the detector has layers 0 to 1");
  check_refused_with(integers, "hits/layer", {0, 0, 0}, "r = 20 mm, z = 2 mm lies outside layer 0");
  check_refused_with(integers, "hits/frame", {0, kMaxFrames, 0}, "frame is 1048576");
  check_refused_with(integers, "hits/frames", {0, 1, 0}, "did you mean 'frame'?");
  check_refused_with(integers, "events/frame_count", {1, 0}, "event 1: frame_count is 0");
  check_refused_with(integers, "events/id", {3, 3}, "two events have the ID 3");
  check_refused_with(reals, "hits/frame", {0, 0.5, 0}, "must hold integers");
  check_refused_with(reals, "hits/z", {0, 0, std::numeric_limits<double>::quiet_NaN()}, "hit_id 1: z is nan");
  check_refused_with(reals, "hits/z", {0, 0, 1e300}, "not a finite number");
  check_refused_with(reals, "events/field", {0, 500}, "event 1: field is 500");
  write("cut.h5", read("e.h5").substr(0, 3000));
  check_refused([] { io::EventsReader("cut.h5"); }, "cut.h5: not a readable HDF5 file: truncated");
  reals.erase("hits/y");
  check_refused([&] { write_and_read(); }, "the dataset /hits/y is missing");
  version = 2;
  check_refused([&] { write_and_read(); }, "has format version 2");
}

BOOST_AUTO_TEST_CASE(the_check_takes_every_hit_within_the_limits_and_none_far_beyond) {
  std::mt19937 random(1);
  const auto uniform = [&](double half_width) { return half_width * (random() / 2147483648.0 - 1); };
  for (const char* name : {"trackml", "alice-tpc"}) {
    const Detector detector = io::load_description(name).detector;
    const Chamber& chamber = detector.chamber;
    const HitLimitTables tables(detector);
    int inside_count = 0, wrongly = 0;
    for (int i = 0; i < 3000; ++i) {
      // A corner of the allowed volume, missed by a few roundings in each direction, or by 0.1 mm.
      const double side = i % 2 == 0 ? 1 : -1, beyond = i % 3 == 0 ? 0.1 : 0;
      const auto near = [&](double limit, double size) { return limit + side * beyond + uniform(4e-6 * size); };
      Events hit;
      hit.info.resize(1);
      hit.offsets = {0, 1};
      hit.hit_id = {1};
      hit.frame = {0};
      hit.layer = {0};
      hit.x = hit.y = hit.z = {0};
      const auto place = [&](double angle, double x, double y, double z) {
        hit.x[0] = static_cast<float>(x * std::cos(angle) - y * std::sin(angle));
        hit.y[0] = static_cast<float>(x * std::sin(angle) + y * std::cos(angle));
        hit.z[0] = static_cast<float>(z);
      };
      bool inside = false;
      if (chamber.exists()) {
        hit.sector.push_back(random() % (2 * chamber.sectors));
        const double x = chamber.rows[hit.layer[0] = random() % chamber.rows.size()].x, off = chamber.max_off_plane;
        place(chamber.angle_of(hit.sector[0]), near(x + side * off, x),
              near(side * (x * std::tan(chamber.sector_angle() / 2) + off), x),
              near(side * Chamber::kLongestZ * chamber.drift_length, chamber.drift_length));
        inside = io::PadPlanes(chamber).holds(hit.sector[0], hit.layer[0], hit.x[0], hit.y[0], hit.z[0]);
      } else {
        const Layer& layer = detector.layers[hit.layer[0] = random() % detector.layers.size()];
        place(uniform(4), near(side > 0 ? layer.max_radius : layer.min_radius, 2000), 0,
              near(layer.z + side * layer.z_reach(), std::abs(layer.z) + layer.z_reach()));
        inside = io::lies_in(layer, hit.x[0], hit.y[0], hit.z[0]);
      }
      const bool passes = !io::find_bad_hit(view_of(hit), tables.on_host(), detector);
      inside_count += inside;
      wrongly += (inside && !passes) || (beyond > 0 && passes);
    }
    BOOST_TEST(inside_count > 30);
    BOOST_TEST(wrongly == 0);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
