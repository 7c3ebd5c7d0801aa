#include "io/tracks/kinematics.hpp"
#include "twintrack/twintrack.hpp"

namespace twintrack::v1 {
namespace {

io::Kinematics kinematics(const State& state) {
  return {state.alpha, state.x, state.y, state.z, state.sin_phi, state.tan_lambda, state.q_over_pt};
}

io::Kinematics kinematics(const Perigee& p) {
  return io::Kinematics::at_perigee({p.d0, p.z0, p.phi, p.theta, p.q_over_p}, p.beam_x, p.beam_y);
}

}  // namespace

float State::pt() const { return kinematics(*this).pt(); }
float State::eta() const { return kinematics(*this).eta(); }
float State::phi() const { return kinematics(*this).phi(); }
int State::charge() const { return kinematics(*this).charge(); }
std::array<float, 3> State::global_position() const { return kinematics(*this).global_position(); }

float Perigee::pt() const { return kinematics(*this).pt(); }
float Perigee::eta() const { return kinematics(*this).eta(); }
int Perigee::charge() const { return kinematics(*this).charge(); }
std::array<float, 3> Perigee::global_position() const { return kinematics(*this).global_position(); }

}  // namespace twintrack::v1
