// A measurement's particle is that of its simulated hit. The map names such a hit by its row in their file, from 0.
#include <array>

#include "io/import/acts/event_source.hpp"
#include "io/import/particle_columns.hpp"
#include "io/import/row_owners.hpp"

namespace twintrack::io::acts {
namespace {

/// A particle's primary vertex, secondary vertex, number, generation and sub-particle.
using Barcode = std::array<std::uint64_t, 5>;
/// Before version 44, ACTS packed the five into one number, with these numbers of bits from the most significant down.
constexpr std::array<unsigned, 5> kBarcodeBits{12, 12, 16, 8, 16};

WantedHeader header_with_barcode() { return {{"particle_id_pv"}, {"particle_id"}}; }

class BarcodeColumns {
 public:
  explicit BarcodeColumns(CsvRow& csv) : csv_(csv) {
    if (!csv.has("particle_id_pv")) {
      columns_ = {csv.require("particle_id")};
      return;
    }
    columns_ = {csv.require("particle_id_pv"), csv.require("particle_id_sv"), csv.require("particle_id_part"),
                csv.require("particle_id_gen"), csv.require("particle_id_subpart")};
  }

  bool is_packed() const { return columns_.size() == 1; }

  Barcode read() const {
    Barcode barcode{};
    std::uint64_t packed = is_packed() ? csv_.integer<std::uint64_t>(columns_[0]) : 0;
    for (std::size_t i = barcode.size(); i-- > 0; packed >>= kBarcodeBits[i]) {
      barcode[i] = is_packed() ? packed % (1U << kBarcodeBits[i]) : csv_.integer<std::uint64_t>(columns_[i]);
    }
    return barcode;
  }

 private:
  CsvRow& csv_;
  std::vector<std::size_t> columns_;
};

/// A particle's ID is its packed barcode. Barcodes that do not fit get serial numbers under the last vertex, 4095.
class ParticleIds {
 public:
  std::uint64_t of(const Barcode& barcode) {
    constexpr std::uint64_t kLastVertex = 0xFFF;
    std::uint64_t packed = 0;
    bool fits = barcode[0] != kLastVertex;
    for (std::size_t i = 0; i < barcode.size(); ++i) {
      fits = fits && barcode[i] >> kBarcodeBits[i] == 0;
      packed = packed << kBarcodeBits[i] | barcode[i];
    }
    return fits ? packed : oversized_.try_emplace(barcode, kLastVertex << 52U | oversized_.size()).first->second;
  }

  std::size_t renumbered() const { return oversized_.size(); }

 private:
  std::map<Barcode, std::uint64_t> oversized_;
};

void read_particles(EventSource& source, ParticleIds& ids, DraftEvent& event) {
  constexpr double kLightSpeed = 299.792458;  // [mm/ns]
  CsvReader csv = source.open(FileKind::kParticles, header_with_barcode());
  const BarcodeColumns barcodes(csv);
  const ParticleColumns columns(csv, 1);
  // ACTS gives times in mm. Old versions may use ns, so the time is read only if the barcode's form or the file's name
  // shows a newer one.
  const bool has_time_in_mm =
      !barcodes.is_packed() || source.folder.stem(FileKind::kParticles) == "particles_simulated";
  const auto time = has_time_in_mm ? csv.find("vt", {Quantity::kTime, 1 / kLightSpeed}) : std::nullopt;
  source.note_unused(csv);
  while (csv.next_row()) {
    const Barcode barcode = barcodes.read();
    const std::uint64_t id = ids.of(barcode);
    Particle particle = columns.read(id == 0 ? kParticleZero : id);
    particle.primary = barcode[1] == 0 && barcode[3] == 0;
    if (time) particle.time = static_cast<float>(csv.number(*time));
    if (!event.particles.emplace(particle.id, particle).second) csv.reject_row("this particle's barcode is repeated");
  }
}

struct SimHit {
  std::uint64_t particle;
  GeometryId surface;
  double energy;  ///< the particle's energy [GeV]
};

std::vector<SimHit> read_sim_hits(EventSource& source, ParticleIds& ids) {
  CsvReader csv = source.open(FileKind::kSimHits, header_with_barcode());
  const BarcodeColumns barcodes(csv);
  const auto surface = csv.find("geometry_id"), energy = csv.find("te", Quantity::kMomentum);
  std::vector<SimHit> hits;
  while (csv.next_row()) {
    const std::uint64_t id = ids.of(barcodes.read());
    hits.push_back({id == 0 && source.folder.has_particles() ? kParticleZero : id,
                    {surface ? csv.integer<std::uint64_t>(*surface) : 0},
                    energy ? csv.number(*energy) : 0});
  }
  return hits;
}

/// A row of the map from measurements to simulated hits.
struct SimHitLink {
  std::size_t hit;
  bool is_off_surface;
  double minus_energy;
  std::uint64_t sim_hit, line;

  auto operator<=>(const SimHitLink&) const = default;
};

/// Returns the links sorted, so that the first link of each hit is the one that gives its particle.
std::vector<SimHitLink> read_links(const EventSource& source, const std::vector<std::uint64_t>& ids,
                                   std::span<const GeometryId> surfaces, const std::vector<SimHit>& sim_hits) {
  CsvReader csv = source.open(FileKind::kSimHitMap, {{"measurement_id", "hit_id"}});
  const std::size_t measurement = csv.require("measurement_id"), row_column = csv.require("hit_id");
  std::vector<SimHitLink> links;
  while (csv.next_row()) {
    const auto row = csv.integer<std::uint64_t>(row_column);
    if (row >= sim_hits.size()) {
      csv.reject_value(row_column, fmt::format("but {} has only {}", source.path(FileKind::kSimHits),
                                               counted(sim_hits.size(), "row")));
    }
    const std::size_t hit = position_of(ids, csv.integer<std::uint64_t>(measurement));
    if (hit == ids.size()) {
      if (!source.folder.has(FileKind::kMeasurements)) continue;  // it has no space point
      csv.reject_value(measurement, "but the event has no such measurement");
    }
    const std::uint64_t own = surfaces[hit].bits, simulated = sim_hits[row].surface.bits;
    links.push_back(
        {hit, own != 0 && simulated != 0 && own != simulated, -sim_hits[row].energy, row, csv.line_number()});
  }
  std::sort(links.begin(), links.end());
  return links;
}

}  // namespace

void read_truth(EventSource& source, std::span<const GeometryId> surfaces_of_hits, DraftEvent& event) {
  ParticleIds ids;
  if (source.folder.has_particles()) read_particles(source, ids, event);
  const std::vector<SimHit> sim_hits = read_sim_hits(source, ids);
  source.tally.renumbered_particles = ids.renumbered();
  const std::vector<std::uint64_t>& hit_ids = event.hits.hit_id;
  event.hit_particle.resize(hit_ids.size());
  std::size_t last_shared = hit_ids.size();
  for (const SimHitLink& link : read_links(source, hit_ids, surfaces_of_hits, sim_hits)) {
    std::optional<std::uint64_t>& particle = event.hit_particle[link.hit];
    if (!particle && link.is_off_surface) {
      refuse(
          "{}:{}: measurement {} and its simulated hit lie on different surfaces; the rows of {} must all stay in "
          "the order in which ACTS wrote them",
          source.path(FileKind::kSimHitMap), link.line, hit_ids[link.hit], source.path(FileKind::kSimHits));
    }
    if (!particle) particle = sim_hits[link.sim_hit].particle;
    if (particle == sim_hits[link.sim_hit].particle) continue;
    source.tally.hits_of_several_particles += std::exchange(last_shared, link.hit) != link.hit;
  }
}

}  // namespace twintrack::io::acts
