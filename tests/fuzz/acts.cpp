// Imports a folder of ACTS's files for one event.
#include <array>
#include <filesystem>
#include <stdexcept>

#include "io/import/import.hpp"
#include "shared/core/errors.hpp"
#include "tests/fuzz/target.hpp"

namespace twintrack::fuzz {
namespace {

// NOLINTBEGIN(bugprone-suspicious-missing-comma): a seed has a line for each of its files
std::vector<std::string> acts_seeds() {
  return {
      "measurement_id,geometry_id,local0,local1,var_local0,var_local1,global_x,global_y,global_z\n"
      "0,576460889742377216,1,2,0.01,0.01,10,1,2\n1,576460889742377216,0,3,0.01,0,nan,nan,nan\n"
      "\f\fmeasurement_id,channel1\n0,4\n0,5\n"
      "\fmeasurement_id,hit_id\n0,0\n0,1\n1,1\n"
      "\fparticle_id_pv,particle_id_sv,particle_id_part,particle_id_gen,particle_id_subpart,geometry_id,te\n"
      "1,0,2,0,0,576460889742377216,1\n1,0,70000,0,0,0,2\n"
      "\fparticle_id,vx,vy,vz,vt,px,py,pz,q\n4503599660924928,0,0,1,5,1,0,2,-1\n"
      "\fgeometry_id,bounds_type,cx,cy,cz,rot_xu,rot_yu,rot_zu,rot_xv,rot_yv,rot_zv\n"
      "576460889742377216,6,10,0,0,0,1,0,0,0,1\n",
      "measurement_id,geometry_id,local0,local1\n0,576460889742377216,1,2\n1,576460889742377216,1,3\n"
      "\fmeasurement_id_1,geometry_id_1,x,y,z,var_r,var_z\n1,576460889742377216,10,1,3,1,1\n",
      "\fmeasurement_id,x,y,z,var_r,var_z\n4,30,1,80,1,0\n"};
}
// NOLINTEND(bugprone-suspicious-missing-comma)

void run_acts(std::string_view input) {
  constexpr std::array kNames{"event000000001-measurements.csv",
                              "event000000001-spacepoint.csv",
                              "event000000001-cells.csv",
                              "event000000001-measurement-simhit-map.csv",
                              "event000000001-hits.csv",
                              "event000000001-particles_simulated.csv",
                              "detectors.csv"};
  const std::filesystem::path acts = scratch("acts");
  std::filesystem::remove_all(acts);
  std::filesystem::create_directory(acts);
  const auto files = split_files(input, kNames.size());
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    if (!files[i].empty()) write_file(acts / kNames[i], files[i]);
  }
  const std::string events = scratch("events.h5");
  io::import_csv(barrel_and_disc(), {.acts = acts}, events);
  try {
    read_events(events);
  } catch (const InputError& error) {
    throw std::logic_error(std::string("import --acts wrote a file that is refused: ") + error.what());
  }
}

}  // namespace

Target acts_target() { return {acts_seeds, run_acts}; }

}  // namespace twintrack::fuzz
