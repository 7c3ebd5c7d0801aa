// The command, the text that it writes, and drafts.
#include <cmath>

#include "io/base/messages.hpp"
#include "io/config/description.hpp"
#include "tests/cli/shell.hpp"
#include "validation/calibration/rewrite.hpp"
#include "validation/simulation/simulator.hpp"

namespace twintrack::test {
namespace {

/// Doubles sigma_u of layer 0, and halves the field.
calibration::Calibration made_up_result(std::size_t layers, calibration::FieldForm form) {
  calibration::Calibration result;
  result.layers.resize(layers);
  result.layers[0].sigma_u = {0.02, 0.04, 0.001, calibration::Outcome::kMeasured};
  result.field = {2, 1, 0.001, calibration::Outcome::kMeasured};
  result.field_form = form;
  return result;
}

/// Writes hits.csv, truth.csv and particles.csv, and counts the hits. The layers' IDs run against their order.
std::size_t write_csv_files(const Detector& detector) {
  simulation::Settings settings;
  settings.dndeta = 2;
  simulation::Sample sample;
  simulation::Simulator(detector, settings).append_event(0, sample);
  const Events& events = sample.events;
  std::string hits = "x,y,z,volume_id,layer_id\n", truth = "particle_id\n";
  std::string particles = "particle_id,vx,vy,vz,px,py,pz,q,pdg,primary\n";
  for (std::size_t i = 0; i < events.hit_count(); ++i) {
    hits += fmt::format("{},{},{},1,{}\n", events.x[i], events.y[i], events.z[i], 100 - events.layer[i]);
    truth += fmt::format("{}\n", sample.truth.hit_particle[i]);
  }
  for (const Particle& p : sample.truth.particles) {
    particles += fmt::format("{},{},{},{},{},{},{},{},{},{}\n", p.id, p.vx, p.vy, p.vz, p.px, p.py, p.pz, p.charge,
                             p.pdg, p.primary);
  }
  InShell::write("hits.csv", hits), InShell::write("truth.csv", truth), InShell::write("particles.csv", particles);
  return events.hit_count();
}

}  // namespace

BOOST_AUTO_TEST_CASE(only_the_calibrated_values_change_however_the_text_is_written) {
  const std::string layers =
      "name = '\xC2\xB5'\r\nlayers = [{ radius = 10, min_radius = 9, max_radius = 11, half_length = 50, "
      "x_over_x0 = 0.01, sigma_u = 2e-2, sigma_v = 0.03 }]  # \xC2\xB5m\r\n";
  const std::string expected = "field = 1 # T\r\n" + replaced(layers, "2e-2", "0.04");
  const std::string start = std::string("\xEF\xBB\xBF") + "field = +2.0 # T\r\n" + layers;
  const std::string dotted =
      "field_map.max_radius = 9\nfield_map.min_z = 0\nfield_map.max_z = 9\nfield_map.bz = [[2, 2], [2, 2]]\n";
  for (const char* map :
       {"", "field_map = { max_radius = 9, min_z = 0, max_z = 9, bz = [[2, 2],\n[2, 2]] }", dotted.c_str(),
        "# Measured.\n[field_map]\nbz = [\n[2, 2],\n[2, 2],\n]\nmax_radius = 9\nmin_z = 0\nmax_z = 9"}) {
    const io::Description description = io::parse_description(start + map, "old.toml");
    BOOST_TEST(rewrite(description, made_up_result(1, calibration::FieldForm::kUniform), "new.toml").text == expected);
  }
}

BOOST_FIXTURE_TEST_CASE(tables_are_found_from_the_new_description, InShell) {
  write("m.csv",
        "layer,module_id,cx,cy,cz,rot_xu,rot_yu,rot_zu,rot_xv,rot_yv,rot_zv\n0,4000000001,10.1,0,0,0,1,0,0,0,1\n");
  write("b.csv", "r,z,br,bz\n0,-99,0,1.8\n0,99,0,2\n30,-99,0.1,1.8\n30,99,0.1,2\n");
  write("old.toml", "modules = 'm.csv'\nfield_map.file = 'b.csv'\n" + std::string(kTwoLayers));
  const io::Description old = io::load_description("old.toml");
  const calibration::Calibration result = made_up_result(2, calibration::FieldForm::kDescribedMap);
  std::filesystem::create_directory("elsewhere");
  for (const auto& [path, new_tables] :
       {std::pair<std::string, std::size_t>("new.toml", 1), {"elsewhere/new.toml", 2}}) {
    const calibration::Rewritten rewritten = rewrite(old, result, path);
    BOOST_TEST(rewritten.tables.size() == new_tables);
    for (const calibration::TextFile& table : rewritten.tables) write(table.path, table.text);
    const Detector detector = io::load_description(write(path, rewritten.text)).detector;
    BOOST_TEST(detector.field == 1);
    BOOST_CHECK(detector.field_map.shares == old.detector.field_map.shares);
    BOOST_TEST(detector.modules.at(0).id == 4000000001U);
    BOOST_CHECK(detector.modules.at(0).plane.centre == old.detector.modules[0].plane.centre);
  }
}

BOOST_FIXTURE_TEST_CASE(hits_alone_lead_to_a_calibrated_description, InShell) {
  const Detector truth = io::load_description("trackml").detector;
  const std::size_t hits = write_csv_files(truth);
  check_contains(shell("twintrack calibrate --draft hits.csv --field 1.9 -o draft.toml"), "4 barrels and 14 discs");
  check_contains(
      shell("twintrack import --detector draft.toml hits.csv --truth truth.csv --particles particles.csv -o e.h5"),
      io::counted(hits, "hit"));
  const std::string output = shell("twintrack calibrate e.h5 -o new.toml");
  check_contains(output, "the tracks do not determine x_over_x0 of layers");
  check_contains(output, "field: 1.9 -> ");
  const Detector found = io::load_description("new.toml").detector;
  for (std::size_t i = 0; i < truth.layers.size(); ++i) {
    BOOST_TEST(found.layers[i].layer_id == 100 - i);
    BOOST_TEST(std::abs(found.layers[i].z - truth.layers[i].z) < 0.1);
  }
  BOOST_TEST(found.layers[3].x_over_x0 == 0.01F);  // no layer lies behind it, so the draft's guess stays
  BOOST_TEST(std::abs(found.field - 2) < 0.02);
  BOOST_TEST(std::abs(found.layers[0].sigma_u / truth.layers[0].sigma_u - 1) < 0.25);
  BOOST_TEST(std::abs(found.layers[0].x_over_x0 / truth.layers[0].x_over_x0 - 1) < 0.25);
  check_contains(shell("twintrack calibrate e.h5 --max-tracks 100 -o new.toml"), "only the first 100 tracks");
  check_contains(shell("twintrack calibrate e.h5 --min-pt 100 -o x.toml", 2), "has 0 particles to follow");
}

BOOST_FIXTURE_TEST_CASE(what_cannot_be_calibrated_or_drafted_is_refused, InShell) {
  const auto refused = [](const std::string& arguments, const std::string& cause) {
    check_contains(shell("twintrack calibrate -o new.toml " + arguments, 2), cause);
  };
  write("plain.csv", "x,y,z\n32,0,0\n");
  shell("twintrack import --detector trackml plain.csv -o plain.h5");
  shell("twintrack simulate --detector mpd-tpc --dndeta 1 -o tpc.h5");
  refused("plain.h5", "has no truth");
  refused("tpc.h5", "a chamber cannot be calibrated");
  refused("plain.h5 tpc.h5", "one events file");
  refused("plain.h5 --field 2", "requires --draft");
  refused("--draft plain.csv", "requires --field");
  refused("--draft plain.csv --field 2", "a draft needs 'volume_id' and 'layer_id'");
  const std::string draft = "--field 2 --draft ", header = "x,y,z,volume_id,layer_id\n";
  refused(draft + write("h.csv", header), "no hits");
  refused(draft + write("h.csv", header + "0.03,0,0,1,1\n"), "check --unit");
  refused(draft + write("h.csv", header + "30,0,5,1,1\n30,0,90,1,1\n30,0,-5,2,1\n30,0,-90,2,1\n"),
          "overlaps volume_id 2, layer_id 1");
  refused(draft + write("h.csv", "x [um],y [um],z [um],layer\n30,0,5,0\n"), "check --unit");
  refused(draft + write("h.csv", "x,y,z,layer\n30,0,5,1\n"), "no hit has layer 0");
  BOOST_TEST(listing() == "h.csv plain.csv plain.h5 tpc.h5");
}

}  // namespace twintrack::test
