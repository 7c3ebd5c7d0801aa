#include "validation/simulation/hepmc.hpp"

#include "io/base/messages.hpp"

#if TWINTRACK_HAS_HEPMC3

#include <HepMC3/GenEvent.h>
#include <HepMC3/GenParticle.h>
#include <HepMC3/GenVertex.h>
#include <HepMC3/ReaderAscii.h>
#include <HepMC3/ReaderAsciiHepMC2.h>

#include <algorithm>
#include <array>
#include <sstream>
#include <unordered_map>
#include <utility>

#include "validation/simulation/hepmc_text.hpp"

namespace twintrack::simulation {
namespace {

enum Status { kFinal = 1, kDecayed = 2 };

/// Vertices closer than this count as the same place, such as those within one collision [mm].
constexpr double kSamePlace = 1e-3;

/// Whether a PDG code is a neutrino, graviton, dark matter, sneutrino, the lightest neutralino or the gravitino.
bool is_invisible(int code) {
  constexpr std::array kCodes{12, 14, 16, 18, 39, 51, 52, 53, 1000012, 1000014, 1000016, 1000022, 1000039, 5000039};
  return std::ranges::any_of(kCodes, [code](int own) { return code == own || code == -own; });
}

bool is_parton(int code) { return (code >= -8 && code <= 8 && code != 0) || code == 21; }

/// Where a vertex lies, and whether that is still the place of the collision.
struct Birthplace {
  Vector3 position;
  bool is_primary;
};

/// One event of the file, in mm and GeV.
class GeneratedEvent {
 public:
  explicit GeneratedEvent(HepmcRecord record) : record_(std::move(record)) {
    std::istringstream text(record_.text);
    const bool is_read = record_.is_version_2 ? HepMC3::ReaderAsciiHepMC2(text).read_event(event_)
                                              : HepMC3::ReaderAscii(text).read_event(event_);
    if (!is_read) refuse("its vertices and particles do not fit together");
    place_vertices();
  }

  Collision collision() const {
    Collision collision{{}, true};
    std::size_t finals = 0;
    for (const HepMC3::ConstGenParticlePtr& particle : event_.particles()) {
      if (!is_real(*particle)) continue;
      const Birthplace start = birthplace(*particle);
      if (norm(start.position) < kSamePlace) collision.is_placed = false;
      if (particle->status() == kFinal) ++finals;
      const std::optional<Species> species = known_species(particle->pid());
      if (const HepMC3::ConstGenVertexPtr end = particle->end_vertex(); end && !end->particles_out().empty()) {
        const double path = norm(place_of(*end).position - start.position);
        if (species && path > kSamePlace)
          collision.particles.push_back({{*species, start.position, momentum_of(*particle)}, start.is_primary, path});
      } else if (particle->status() == kFinal && !is_invisible(particle->pid())) {
        if (!species) refuse_species(particle->pid());
        collision.particles.push_back({{*species, start.position, momentum_of(*particle)}, start.is_primary});
      }
    }
    if (finals != record_.final_particles) refuse("some of its final particles are cut off from the rest");
    if (finals == 0 && !event_.particles().empty()) refuse("none of its particles has the status 1 of a final one");
    return collision;
  }

 private:
  /// Whether a particle is final or decayed. The other statuses are those of the beams and of the generator's history.
  static bool is_real(const HepMC3::GenParticle& particle) {
    return particle.status() == kFinal || particle.status() == kDecayed;
  }

  /// HepMC3 gives a particle without a vertex a dummy one with the ID 0.
  static bool has_vertex(const HepMC3::GenParticle& particle) {
    return particle.production_vertex() && particle.production_vertex()->id() != 0;
  }

  Vector3 position_of(const HepMC3::FourVector& position) const {
    return record_.mm_per_unit * Vector3{position.x(), position.y(), position.z()};
  }

  Vector3 momentum_of(const HepMC3::GenParticle& particle) const {
    constexpr double kMost = 1e7;  // over ten times the momentum of a lead nucleus in the LHC [GeV]
    const HepMC3::FourVector& own = particle.momentum();
    const Vector3 momentum = record_.gev_per_unit * Vector3{own.px(), own.py(), own.pz()};
    if (!(norm(momentum) <= kMost)) refuse(fmt::format("a particle has {:g} GeV; check the units", norm(momentum)));
    return momentum;
  }

  const Birthplace& place_of(const HepMC3::GenVertex& vertex) const {
    const auto found = places_.find(&vertex);
    if (found == places_.end()) refuse("some of its vertices descend only from each other");
    return found->second;
  }

  Birthplace birthplace(const HepMC3::GenParticle& particle) const {
    return has_vertex(particle) ? place_of(*particle.production_vertex())
                                : Birthplace{position_of(event_.event_pos()), true};
  }

  /// Works down from the incoming particles, as a vertex without a position lies where its parent was made. The
  /// library's own search for that position never ends in a record with a loop, which some generators write.
  void place_vertices() {
    std::vector<const HepMC3::GenParticle*> parents;
    for (const HepMC3::ConstGenParticlePtr& particle : std::as_const(event_).particles()) {
      const HepMC3::ConstGenVertexPtr end = particle->end_vertex();
      const bool is_spare = particle->pid() == kPlaceholder && end && end->particles_in().size() > 1;
      if (!has_vertex(*particle) && !is_spare) parents.push_back(particle.get());
    }
    while (!parents.empty()) {
      const HepMC3::GenParticle& parent = *parents.back();
      parents.pop_back();
      const HepMC3::ConstGenVertexPtr vertex = parent.end_vertex();
      if (!vertex || places_.contains(vertex.get())) continue;
      const Birthplace from = birthplace(parent);
      const Vector3 position = vertex->has_set_position() ? position_of(vertex->data().position) : from.position;
      const bool is_beam = !is_real(parent) && !has_vertex(parent);
      places_[vertex.get()] = {position, from.is_primary && (is_beam || norm(position - from.position) < kSamePlace)};
      for (const HepMC3::ConstGenParticlePtr& child : vertex->particles_out()) parents.push_back(child.get());
    }
  }

  [[noreturn]] void refuse_species(int code) const {
    refuse(fmt::format("a final particle has the PDG code {}, {}", code,
                       is_parton(code) ? "a quark or gluon; let the generator hadronise the event"
                                       : "which cannot be simulated; let the generator decay it"));
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    io::refuse("{}: cannot use this event: {}", record_.place, cause);
  }

  HepmcRecord record_;
  HepMC3::GenEvent event_;
  std::unordered_map<const HepMC3::GenVertex*, Birthplace> places_;
};

class HepmcFile : public Source {
 public:
  explicit HepmcFile(const std::string& path) : text_(path) {
    HepMC3::Setup::set_print_errors(false);
    HepMC3::Setup::set_print_warnings(false);
    HepMC3::Setup::set_debug_level(0);
  }

  bool at_end() const override { return text_.at_end(); }
  Collision next(Random& /*random*/) override { return GeneratedEvent(text_.next()).collision(); }

 private:
  HepmcText text_;
};

}  // namespace

std::shared_ptr<Source> open_hepmc(const std::string& path) { return std::make_shared<HepmcFile>(path); }

}  // namespace twintrack::simulation

#else

std::shared_ptr<twintrack::simulation::Source> twintrack::simulation::open_hepmc(const std::string& /*path*/) {
  io::refuse("--hepmc needs the HepMC3 library, which this build lacks; install libhepmc3-dev and build again");
}

#endif
