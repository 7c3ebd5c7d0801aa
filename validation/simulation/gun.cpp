#include "validation/simulation/gun.hpp"

#include <array>
#include <utility>

namespace twintrack::simulation {
namespace {

Vector3 draw_momentum(const Aim& aim, Bounds usual_pt, Random& random) {
  const auto [low, high] = aim.pt.value_or(usual_pt);
  const double pt = aim.is_flat_in_log_pt ? low * portable::exp(random.uniform() * portable::log(high / low))
                                          : random.uniform(low, high);
  const double eta = random.uniform(aim.eta.low, aim.eta.high);
  return pt * with_eta(at_azimuth(random.uniform(aim.phi.low, aim.phi.high)), eta);
}

class Gun : public Source {
 public:
  Gun(std::vector<Species> species, std::uint32_t count, const Aim& aim)
      : species_(std::move(species)), count_(count), aim_(aim) {}

  Collision next(Random& random) override {
    Collision collision;
    collision.particles.reserve(count_);
    for (std::uint32_t i = 0; i < count_; ++i) {
      const Species& species = species_[random.below(species_.size())];
      collision.particles.push_back({{species, {}, draw_momentum(aim_, {1, 10}, random)}});
    }
    return collision;
  }
  std::size_t usual_size() const override { return count_; }

 private:
  std::vector<Species> species_;
  std::uint32_t count_;
  Aim aim_;
};

Species draw_jet_hadron(Random& random) {
  constexpr std::array kShares{std::pair(pdg::kPion, 0.5),        std::pair(pdg::kKaon, 0.07),
                               std::pair(pdg::kProton, 0.03),     std::pair(pdg::kNeutron, 0.03),
                               std::pair(pdg::kKaonShort, 0.035), std::pair(pdg::kKaonLong, 0.035),
                               std::pair(pdg::kLambda, 0.02)};
  double rest = random.uniform();
  for (const auto& [code, share] : kShares) {
    rest -= share;
    if (rest < 0) return random.chance(0.5) ? find_species(code) : antiparticle(find_species(code));
  }
  return find_species(pdg::kPi0);
}

/// Each hadron takes a random share of the momentum that is left, which gives the fragmentation function
/// D(z) = n (1 - z)^(n - 1) / z. The hadrons' momenta add up to the jet's.
void fragment(const Vector3& jet, Random& random, std::vector<SourceParticle>& hadrons) {
  constexpr double kSoftness = 5;   // n, the number of hadrons for each factor e in momentum
  constexpr double kLeastPt = 0.5;  // a hadron that would leave less pT takes all the rest [GeV]
  constexpr double kKick = 0.4;     // typical momentum across the jet, on each of two axes [GeV]
  const Vector3 left = left_of(jet), up = cross(unit(jet), left);
  const std::size_t first = hadrons.size();
  std::vector<double> shares;
  Vector3 kicks;
  for (double rest = 1; rest > 0;) {
    double after = rest * portable::exp(-random.exponential() / kSoftness);
    if (after * transverse(jet) < kLeastPt) after = 0;
    shares.push_back(std::exchange(rest, after) - after);
    const auto [sideways, upwards] = random.normal_pair();
    const Vector3 kick = kKick * (sideways * left + upwards * up);
    kicks = kicks + kick;
    hadrons.push_back({{draw_jet_hadron(random), {}, kick}});
  }
  for (std::size_t i = 0; i < shares.size(); ++i) {
    Vector3& momentum = hadrons[first + i].flight.momentum;
    momentum = momentum + shares[i] * (jet - kicks);
  }
}

class Jets : public Source {
 public:
  Jets(std::uint32_t count, const Aim& aim) : count_(count), aim_(aim) {}

  Collision next(Random& random) override {
    Collision collision;
    for (std::uint32_t i = 0; i < count_; ++i)
      fragment(draw_momentum(aim_, {100, 100}, random), random, collision.particles);
    return collision;
  }
  std::size_t usual_size() const override { return std::size_t{30} * count_; }

 private:
  std::uint32_t count_;
  Aim aim_;
};

}  // namespace

std::shared_ptr<Source> make_gun(std::vector<Species> species, std::uint32_t count, const Aim& aim) {
  return std::make_shared<Gun>(std::move(species), count, aim);
}

std::shared_ptr<Source> make_jets(std::uint32_t count, const Aim& aim) { return std::make_shared<Jets>(count, aim); }

}  // namespace twintrack::simulation
