// Reads a description with its table of modules and its field map, imports hits, and drafts a description from them.
// Then it writes a calibration into the description's text.
#include <stdexcept>

#include "io/events/reader.hpp"
#include "io/import/import.hpp"
#include "shared/core/errors.hpp"
#include "tests/fuzz/target.hpp"
#include "validation/calibration/draft.hpp"
#include "validation/calibration/rewrite.hpp"

namespace twintrack::fuzz {
namespace {

/// The description, the modules, the field map, the hits to import and the hits for a draft.
std::vector<std::string> geometry_seeds() {
  const std::string layers = R"(name = "small"
field = 2
modules = "m.csv"
beam_pipe = { radius = 3, x_over_x0 = 0.002 }
passive = [{ radius = 17, min_z = -50, max_z = 50, x_over_x0 = 0.02 }]
[[layers]]
radius = 10
min_radius = 5
max_radius = 15
half_length = 50
x_over_x0 = 0.01
sigma_u = 0.02
sigma_v = 0.03
volume_id = 8
layer_id = 2
[[layers]]
shape = "disc"
z = 80
min_radius = 5
max_radius = 60
half_length = 5
x_over_x0 = 0.01
sigma_u = 0.02
sigma_v = 5
stereo = 0.04
coordinates = 1
[field_map]
)";
  const std::string axes = "module_id,cx,cy,cz,rot_xu,rot_yu,rot_zu,rot_xv,rot_yv,rot_zv";
  const std::string sized = "\flayer," + axes +
                            ",module_minhu,module_maxhu,module_hv\n0,1,10,0,0,0,1,0,0,0,1,4,4,40\n"
                            "1,1,30,0,80,0,1,0,1,0,0,5,9,20\n";
  const std::string unsized =
      "\fvolume_id,layer_id," + axes + "\n8,2,1,10,0,0,0,1,0,0,0,1\n8,2,2,0,10,0,-1,0,0,0,0,1\n";
  std::string cube = "\fx [cm],y [cm],z [cm],bx,by,bz\n";
  for (const char* point : {"-9,-9", "-9,9", "9,-9", "9,9"}) {
    cube.append(point).append(",-9,0,0.1,2\n").append(point).append(",9,0.1,0,2\n");
  }
  return {layers + "file = 'b.csv'\nmirror = true\n" + sized + "\fr z br bz[kG]\n0 0 0 20\n0 90 0 19\n60 0 0 20\n" +
              "60 90 1 19\n\flayer,module_id,u,v\n0,1,1,2\n1,1,3,\n" +
              "\fx,y,z,volume_id,layer_id\n10,0,-9,1,1\n11,0,30,1,1\n9,0,80,2,1\n50,0,81,2,1\n",
          layers + "file = 'b.csv'\n" + unsized + cube + "\fx,y,z,volume_id,layer_id,module_id\n10,1,2,8,2,1\n" +
              "\fx,y,z,layer\n10,0,0,0\n20,0,0,1\n",
          layers + "max_radius = 60\nmin_z = -90\nmax_z = 90\nbz = [[2, 2], [2, 1]]\nbr = [[0, 0], [0, 1]]\n" + sized +
              "\f\fx,y,z\n10,0,0\n"};
}

/// With the field's map and without it.
void check_rewriting(const io::Description& description) {
  constexpr auto kMeasured = calibration::Outcome::kMeasured;
  const Detector& detector = description.detector;
  if (detector.layers.empty()) return;
  calibration::Calibration result;
  result.layers.assign(detector.layers.size(), {0, {}, {}, {0, 0.5, 0, kMeasured}});
  result.field = {detector.field, detector.field};
  for (const auto form : {calibration::FieldForm::kDescribedMap, calibration::FieldForm::kUniform}) {
    result.field_form = form;
    const std::string text = rewrite(description, result, scratch("new.toml")).text;
    const Detector changed = io::parse_description(text, "new.toml", description.own_tables()).detector;
    const bool keeps_map = form == calibration::FieldForm::kDescribedMap && !detector.field_map.shares.empty();
    if (changed.layers.back().x_over_x0 != 0.5F || changed.field_map.shares.empty() == keeps_map) {
      throw std::logic_error("the calibration is not in the new description");
    }
  }
}

void run_geometry(std::string_view input) {
  const auto files = split_files(input, 5);
  // Whatever file the text names, only these two are read.
  const io::TableSource tables = [&](const io::TableKind& kind, const std::string&) {
    return io::csv_tables_in("")(kind, write_file(scratch(kind.name + ".csv"), files[kind.name == "modules" ? 1 : 2]));
  };
  const io::Description description = io::parse_description(std::string(files[0]), "fuzz.toml", tables);
  const std::string events = scratch("events.h5");
  io::import_csv(description, {{write_file(scratch("hits.csv"), files[3])}}, events);
  try {
    read_events(events);
    if (io::EventsReader(events).description().identity() != description.identity()) {
      throw std::logic_error("the events file holds another detector");
    }
    check_rewriting(description);
  } catch (const InputError& error) {
    throw std::logic_error(std::string("our own output is refused: ") + error.what());
  }
  if (!files[4].empty()) calibration::draft_description({{write_file(scratch("draft.csv"), files[4])}, 2});
}

}  // namespace

Target geometry_target() { return {geometry_seeds, run_geometry}; }

}  // namespace twintrack::fuzz
