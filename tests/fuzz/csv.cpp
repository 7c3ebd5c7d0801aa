// Imports up to six CSV files, and scores the tracks in two more. The first byte picks the detector, the unit and
// blocks.
#include <stdexcept>

#include "io/import/import.hpp"
#include "shared/core/errors.hpp"
#include "tests/fuzz/target.hpp"

namespace twintrack::fuzz {
namespace {

constexpr const char* kBarrelAndDisc = R"(name = "small"
field = 2
frame_length = 100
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
cells = { count = 100, pitch = 0.05, depth = 0.15 }
[[layers]]
shape = "disc"
z = 80
min_radius = 5
max_radius = 99
half_length = 19
x_over_x0 = 0.01
sigma_u = 0.02
sigma_v = 0.03
readout = { frame_length = 40, delay = 10, margin = 2 }
)";

// NOLINTBEGIN(bugprone-suspicious-missing-comma): a seed has a line for each of its files
std::vector<std::string> csv_seeds() {
  std::string utf16 = "0\xFF\xFE";
  for (const char c : std::string_view("x\ty\tz\r\n10\t0\t1\r\n")) utf16 += {c, '\0'};
  return {
      "0event,hit_id,x,y,z,time,alpha,sigma_u,sigma_v\n1,1,10,0,1,50,0.1,,1\n1,2,30,1,80,60,0,1,1\n1,3,0,9,2,9,1.5,0,"
      "0\n"
      "\fhit_id,particle_id\n1,7\n2,7\n3,7\n"
      "\fparticle_id,vx,vy,vz,px,py,pz,q,pdg,time\n7,0,0,1,1,0,2,-1,211,5\n"
      "\fhit_id,ch1\n1,4\n1,6\n"
      "\fevent,field,beam_x,beam_y\n1,2,0.5,\n"
      "\fevent,x,y,z,sigma_z,time\n1,0,0,1,0.5,20\n"
      "\fevent,track_id,hit_id\n1,0,1\n1,0,2\n1,0,3\n"
      "\fevent,track_id,d0 [um],err_eLOC0_fit,z0,phi,eta,pt [MeV],q,var_z0,chi2,ndf\n1,0,5,0.1,nan,3,1,900,-1,4,2,1\n",
      "0\xEF\xBB\xBFTitle\r\n# remark\r\n\"Event\";X [mm];ty;Z;layer;frame;width\r\n;;;\r\n3,0;+1,05e1;0;1;0;2;0,1\r\n"
      "4;20;0;70;1;0;0\r\n"
      "\fevent|particle_id\n3|1\n4|1\n"
      "\fevent particle_id primary pt eta phi\n3 1 true 1 0.5 2\n",
      "2# format: x, y, z, volume_id, layer_id, (id)+\n1, 0, 0, 8, 2, 5, 6\n1, 0, 0, 9, 2, 5\n",
      "4event,x,y,z\n2,10.5,0,1\n1,0,9,2\n2,30,1,80\n\fevent,particle_id\n1,7\n2,7\n2,8\n",
      "1x,y,z,deposit\r413,10,100,1.5\r-425,0,-900,\r",
      "1x,y,sector,row,time\n413,0,0,0,7000\n425,1,12,1,7010\n\fparticle_id\n1\n1\n"
      "\fparticle_id,primary,pt,eta\n1,1,1,0\n\f\f\f\ftrack_id,hit_id\n0,0\n0,1\n",
      "0evt/I:x[cm]/F:y:z:tx:sigma_u_um\n1 1 0 1 9 20\nevt/I:x[cm]/F:y:z:tx:sigma_u_um\n1 0 9 2 9 20\n"
      "\fentry,particle_id\n1,-1entry,particle_id\n1,0\n"
      "\fparticle_id,primary,pt [MeV/c],eta,phi (deg),time/ps\n0,1,500,0,45,7\n"
      "\f\fEventNumber Bz [kG] beam_x [cm]\n1 20 0.1\n",
      "0x,y,z\n10,0,1\n30,1,80\n0,9,2\n\fparticle_id\n1\n1\n1\n\fparticle_id,primary,pt,eta\n1,1,1,0\n\f\f\f"
      "\ftrack_id,chi2,pT,eta,phi,Hits_ID\n3,1,2,0,1,\"[0,1,2,]\"\n"
      "\ftrackId,d0,z0,phi,theta,qop,var_d0\n3,0,1,1,1.5,0.5,1\n",
      utf16};
}
// NOLINTEND(bugprone-suspicious-missing-comma)

void run_csv(std::string_view input) {
  static const io::Description kChamber = io::load_description("mpd-tpc");
  if (input.empty()) return;
  const auto files = split_files(input.substr(1), 8);
  const auto path = [&](std::size_t i) {
    return files[i].empty() ? "" : write_file(scratch(std::to_string(i) + ".csv"), files[i]);
  };
  const auto paths = [&](std::size_t i) { return std::vector<std::string>(files[i].empty() ? 0 : 1, path(i)); };
  const io::ImportOptions options{.hits = {path(0)},
                                  .truth = paths(1),
                                  .particles = paths(2),
                                  .cells = paths(3),
                                  .mm_per_unit = (input[0] & 2) != 0 ? 10.0 : 1.0,
                                  .conditions = path(4),
                                  .vertices = path(5),
                                  .block_bytes = (input[0] & 4) != 0 ? 1U : 1U << 12U};
  const std::string events = scratch("events.h5");
  io::import_csv((input[0] & 1) != 0 ? kChamber : barrel_and_disc(), options, events);
  try {
    read_events(events);
  } catch (const InputError& error) {
    throw std::logic_error(std::string("import wrote a file that is refused: ") + error.what());
  }
  if (!files[6].empty()) score(events, path(6), path(7));
}

}  // namespace

const io::Description& barrel_and_disc() {
  static const io::Description kDescription = io::parse_description(kBarrelAndDisc, "small.toml");
  return kDescription;
}

Target csv_target() { return {csv_seeds, run_csv}; }

}  // namespace twintrack::fuzz
