#include <hdf5.h>

#include <numbers>
#include <random>

#include "io/hdf5/layout.hpp"
#include "io/tracks/export.hpp"
#include "shared/event/events.hpp"
#include "shared/event/track_row.hpp"
#include "tests/io/helpers.hpp"
#include "tests/io/tracks_writing.hpp"
#include "validation/diff/diff.hpp"

namespace twintrack::test {

template <class Row>
Table table_of_rows(const std::string& name, const std::vector<std::uint32_t>& offsets, const std::vector<Row>& rows) {
  Table table{name, offsets, {}};
  std::size_t first_word = 0;
  for (const ColumnSpec& field : Row::columns()) {
    Column& column = table.columns.emplace_back(Column{field.name, field.type, field.width, {}});
    for (const Row& row : rows) {
      const auto words = std::bit_cast<std::array<std::uint32_t, sizeof(Row) / 4>>(row);
      for (std::size_t i = 0; i < field.width; ++i) column.words.push_back(words[first_word + i]);
    }
    first_word += field.width;
  }
  return table;
}

/// The events 40 and 41, written as two batches. The first has one track, and the second has `tracks`.
struct TwoEvents : InScratchFolder {
  TwoEvents() {
    events.info = {{.id = 40}, {.id = 41}};
    events.offsets = {0, 2, 5};
    events.hit_id = {7, 8, 100, 200, 1ULL << 60U};
  }

  std::string save(const std::string& path, bool second_is_missing = false) const {
    const auto results = [](const std::vector<TrackRow>& rows, const std::vector<TrackHitRow>& hits) {
      return Results{{table_of_rows("tracks", {0, static_cast<Index>(rows.size())}, rows),
                      table_of_rows("track_hits", {0, static_cast<Index>(hits.size())}, hits)}};
    };
    const Results first = results({{{0, 2, 0, kNone, 0.5F, 1, 0}, {{0, 10, 0, 0, 0, 0, 0}, {}}, {}, {}}}, {{1}, {0}});
    const Results second = second_is_missing ? results({}, {}) : results(tracks, track_hits);
    const auto part = [&](std::size_t event, const Results& own) {
      io::TracksPart labelled{{events.info[event].id}, own, {}};
      for (const Index hit : own["track_hits"]["hit_index"].words)
        labelled.hit_ids.push_back(events.hit_id[events.offsets[event] + hit]);
      return labelled;
    };
    write_tracks(path, {part(0, first), part(1, second)}, 1024, {{"device", path}, {"settings", settings}},
                 second_is_missing ? std::vector<std::int64_t>{41} : std::vector<std::int64_t>{});
    return path;
  }

  Events events;
  std::vector<TrackRow> tracks{
      {{0, 2, 3, 1, 2.5F, 5, 0}, {{std::numbers::pi_v<float> / 2, 3, 4, 5, 0.5F, 0.75F, -4}, {}}, {}, {}},
      {{2, 1, 0, kNone, 0, 0, kFitFailed | kNoPerigee}, {{0, 1, 2, 3, 0, 0, 0.5F}, {}}, {}, {}}};
  std::vector<TrackHitRow> track_hits{{2}, {0}, {1}};
  std::string settings = "mass = 1";
};

BOOST_FIXTURE_TEST_SUITE(tracks_file, TwoEvents)

BOOST_AUTO_TEST_CASE(export_gives_global_quantities_and_the_users_ids) {
  io::export_csv(io::TracksReader(save("t.h5")), {"h.csv", "t.csv", ""});
  BOOST_TEST(read("h.csv") == "event,track_id,hit_id\n40,0,8\n40,0,7\n41,0,1152921504606846976\n41,0,100\n41,1,200\n");
  // eta = asinh(3/4) = ln 2, and phi = 90 + 30 degrees.
  BOOST_TEST(read("t.csv") ==
             "event,track_id,pt,eta,phi,q,chi2,ndf,x,y,z,vertex_id,frame,hit_count,flags\n"
             "40,0,,0,0,0,0.5,1,10,0,0,,0,2,0\n"
             "41,0,0.25,0.6931472,2.0943952,-1,2.5,5,-4,2.9999998,5,1,3,2,0\n"
             "41,1,2,0,0,1,0,0,1,2,3,,0,1,5\n");
}

BOOST_AUTO_TEST_CASE(export_gives_the_outer_end_and_the_perigee) {
  tracks[0].outer.state = {0, 300, 4, 5, 0, 0, 2};
  // It heads along +x, and passes a beam at (1, 2) on the side of larger y.
  tracks[0].perigee = {{0.5F, -7, 0, std::numbers::pi_v<float> / 4, -std::sqrt(0.125F)}, {0.25F, 0, 4}, {1, 2}};
  const io::TracksReader reader(save("t.h5"));
  io::export_csv(reader, {"", "outer.csv", ""}, io::TrackPoint::kOuter);
  check_contains(read("outer.csv"), "\n41,0,0.5,0,0,1,2.5,5,300,4,5,1,3,2,0\n");
  io::export_csv(reader, {"", "perigee.csv", ""}, io::TrackPoint::kPerigee);
  check_contains(read("perigee.csv"), ",hit_count,flags,d0,z0,sigma_d0,sigma_z0\n");
  check_contains(read("perigee.csv"), "\n41,0,2,0.8813");
  check_contains(read("perigee.csv"), ",0,-1,2.5,5,1,2.5,-7,1,3,2,0,0.5,-7,0.5,2\n41,1,,,,,0,0,,,,,0,1,5,,,,\n");
}

BOOST_AUTO_TEST_CASE(export_quotes_a_name_that_would_break_its_header) {
  const hid_t file = H5Fopen(save("t.h5").c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
  H5Lcreate_hard(file, "tracks/ndf", file, "tracks/my \"a\",b", H5P_DEFAULT, H5P_DEFAULT);
  H5Fclose(file);
  io::export_csv(io::TracksReader("t.h5"), {"", "t.csv", ""});
  check_contains(read("t.csv"), ",hit_count,\"my \"\"a\"\",b\",flags\n");
}

BOOST_AUTO_TEST_CASE(a_track_whose_hits_lie_beyond_its_event_is_refused) {
  tracks[1].head.hit_count = 2;
  check_refused([&] { io::export_csv(io::TracksReader(save("t.h5")), {"h.csv", "", ""}); }, "event 41, track 1");
  BOOST_TEST(listing() == "t.h5");
}

// The library itself checks each chunk's checksum here, as the values are read with a conversion.
BOOST_AUTO_TEST_CASE(parts_of_any_size_share_chunks_whose_checksums_hold) {
  std::mt19937 random(1);
  for (const std::uint64_t chunk_bytes : {4, 24, 64, 4096}) {
    std::vector<io::TracksPart> parts;
    std::vector<double> expected;
    for (std::int64_t event = 0; event < 40; ++event) {
      const Index rows = random() % 3 == 0 ? 0 : random() % 40;
      Column column{"values", ValueType::kUint32, 3, std::vector<std::uint32_t>(3 * rows)};
      for (std::uint32_t& word : column.words)
        expected.push_back(word = event % 5 == 0 ? 0 : event % 7 == 0 ? kNone : random());
      parts.push_back({{event}, {{{"table", {0, rows}, {column}}}}, {}});
    }
    write_tracks("t.h5", parts, chunk_bytes);
    const io::hdf5::InputFile file("t.h5");
    std::vector<double> found;
    file.open("table/values").read(0, expected.size() / 3, found);
    check_values(found, expected);
    BOOST_TEST(io::read_offsets(file, "table", 40).back() == expected.size() / 3);
  }
}

BOOST_AUTO_TEST_CASE(a_flipped_bit_is_noticed) {
  std::string bytes = read(save("t.h5"));
  bytes[bytes.find(std::string(std::bit_cast<std::array<char, 4>>(2.5F).data(), 4))] ^= 1;
  check_refused([&] { io::TracksReader(write("t.h5", bytes)).read(0, 2); }, "/tracks/chi2 is damaged");
}

BOOST_AUTO_TEST_CASE(provenance_is_not_compared) {
  save("a.h5");
  settings = "mass = 2";
  const diff::Comparison comparison = diff::compare_files("a.h5", save("b.h5"));
  BOOST_TEST(comparison.identical());
  check_values(comparison.warnings, {"the files were not made with the same settings"});
}

BOOST_AUTO_TEST_CASE(the_earliest_unequal_bit_is_located) {
  save("a.h5");
  tracks[0].outer.covariance[4] = -0.0F;
  tracks[1].head.chi2 = 1;
  const diff::Comparison comparison = diff::compare_files("a.h5", save("b.h5"));
  BOOST_TEST(comparison.differences.size() == 2U);
  check_contains(diff::to_text(comparison),
                 "first in table tracks, event 41, row 0, column outer_covariance[4]: "
                 "0 (0x00000000) against -0 (0x80000000), 1 ULP apart\n"
                 "tracks: 0 lost, 0 gained, 0 with other hits, 2 refitted, 1 unchanged\n");
  check_contains(diff::to_json(comparison), R"("verdict": "different")");
}

BOOST_AUTO_TEST_CASE(a_tolerance_is_marked_and_spares_only_near_floats) {
  save("a.h5");
  const auto compare = [&](std::uint64_t ulps) { return diff::compare_files("a.h5", save("b.h5"), ulps); };
  BOOST_TEST(compare(3).verdict() == "identical");
  tracks[0].head.chi2 = std::bit_cast<float>(std::bit_cast<Index>(tracks[0].head.chi2) + 3);
  check_contains(diff::to_text(compare(2)), "3 ULP apart");
  BOOST_TEST(!compare(2).passes());
  BOOST_TEST((compare(3).passes() && !compare(3).identical()));
  BOOST_TEST(diff::to_text(compare(3)).starts_with("tolerated"));
  check_contains(diff::to_text(compare(3)), "NOT bit identity");
  tracks[0].head.ndf += 1;
  BOOST_TEST(!compare(UINT64_MAX).passes());
  tracks[0].head.ndf -= 1;
  tracks[0].head.chi2 = std::numeric_limits<float>::quiet_NaN();
  BOOST_TEST(!compare(UINT64_MAX).passes());
}

BOOST_AUTO_TEST_CASE(tracks_are_paired_by_their_hits) {
  const auto changes = [&] { return diff::to_text(diff::compare_files("a.h5", save("b.h5"))); };
  save("a.h5");
  std::swap(tracks[0], tracks[1]);
  check_contains(changes(), "0 lost, 0 gained, 0 with other hits, 0 refitted, 3 unchanged");
  std::swap(tracks[0], tracks[1]);

  tracks.push_back(tracks[1]);
  check_contains(changes(), "first in table tracks, event 41: 2 rows against 3\ntracks: 0 lost, 1 gained");
  tracks.resize(1);
  tracks[0].head.hit_count = 3;
  tracks[0].inner.state[6] = -2;
  check_contains(changes(), "1 lost, 0 gained, 1 with other hits, 0 refitted, 1 unchanged; pT changes by up to 100%");
  tracks[0].inner.state[6] = 4;
  check_contains(changes(), "1 unchanged; 1 with the opposite charge\n");
  tracks[0].head.hit_count = 1;  // half of the hits are no majority
  check_contains(changes(), "2 lost, 1 gained");
  events.info[1].id = 42;
  events.info[0].id = 43;
  check_contains(changes(), "3 lost, 2 gained");
}

BOOST_AUTO_TEST_CASE(shapes_types_and_the_set_of_datasets_are_compared) {
  const auto save_numbers = [](const std::string& path, const std::string& name, auto value, int rows) {
    io::hdf5::OutputFile file(path);
    file.set_text(".", "format", "twintrack-events");
    file.set_number(".", "format_version", 1);
    for (int i = 0; i < rows; ++i) file.append_one(name, value);
    file.commit();
    return path;
  };
  const auto cause_against = [&](const std::string& name, auto value, int rows) {
    return diff::compare_files("a.h5", save_numbers("b.h5", name, value, rows)).differences.at(0).cause;
  };
  const auto nan = std::bit_cast<float>(0x7FC00000U);
  BOOST_TEST(diff::compare_files(save_numbers("a.h5", "hits/x", nan, 2), "a.h5").identical());
  BOOST_TEST(cause_against("hits/x", std::bit_cast<float>(0x7FC00001U), 2) == "2 unequal values");
  BOOST_TEST(cause_against("hits/x", nan, 3) == "shape (2) against (3)");
  BOOST_TEST(cause_against("hits/x", 0x7FC00000U, 2) == "type float32 against uint32");
  BOOST_TEST(cause_against("hits/y", nan, 2) == "only in the first file");
}

BOOST_AUTO_TEST_CASE(an_incomplete_file_is_not_even_identical_to_itself) {
  const diff::Comparison comparison = diff::compare_files(save("a.h5", true), "a.h5");
  BOOST_TEST(comparison.verdict() == "incomplete");
  BOOST_TEST(comparison.incomplete.at(0) == "a.h5 is incomplete: it lacks 1 event (41)");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
