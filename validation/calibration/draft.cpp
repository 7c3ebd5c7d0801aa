#include "validation/calibration/draft.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <tuple>

#include "io/base/messages.hpp"
#include "io/csv/reader.hpp"

namespace twintrack::calibration {
namespace {

struct Range {
  double low = std::numeric_limits<double>::infinity(), high = -std::numeric_limits<double>::infinity();

  void add(double value) { low = std::min(low, value), high = std::max(high, value); }
  double span() const { return high - low; }
  double middle() const { return (low + high) / 2; }
  bool meets(const Range& other) const { return low <= other.high && other.low <= high; }
  Range widened(double margin) const { return {low - margin, high + margin}; }
};

/// The hits of one layer.
struct HitCloud {
  bool is_numbered = false;  ///< named by the column `layer`, whose value is then in `layer_id`
  std::uint32_t volume_id = 0, layer_id = 0;
  Range r, z;
  double radius_sum = 0;
  std::uint64_t hits = 0;

  bool is_disc() const { return z.span() < r.span(); }
  std::string name() const {
    return fmt::format(
        "{} ({} at r = {:.6g} to {:.6g} mm, z = {:.6g} to {:.6g} mm)",
        is_numbered ? fmt::format("layer {}", layer_id) : fmt::format("volume_id {}, layer_id {}", volume_id, layer_id),
        io::counted(hits, "hit"), r.low, r.high, z.low, z.high);
  }
};

/// Reads the hits of each layer, in the order of the layers' IDs. As in `import`, the column `layer` takes precedence.
std::vector<HitCloud> read_clouds(const DraftOptions& options) {
  constexpr std::size_t kMostClouds = 1000;
  constexpr std::string_view kHint = "; a draft needs 'volume_id' and 'layer_id', or 'layer'";
  std::map<std::pair<std::uint32_t, std::uint32_t>, HitCloud> clouds;
  for (const std::string& path : options.hits) {
    io::CsvReader csv(path, {"x", "y", "z"});
    const bool is_numbered = csv.has("layer");
    if (!clouds.empty() && clouds.begin()->second.is_numbered != is_numbered) {
      io::refuse("{}: the column 'layer' must be in all files or in none", path);
    }
    const io::Measure unit(io::Quantity::kLength, options.mm_per_unit);
    const std::size_t x = csv.require("x", unit), y = csv.require("y", unit), z = csv.require("z", unit);
    const std::size_t volume = is_numbered ? 0 : csv.require("volume_id", kHint);
    const std::size_t layer = csv.require(is_numbered ? "layer" : "layer_id", kHint);
    const auto length = [&](std::size_t column) -> double {
      return static_cast<float>(csv.number(column, kMaxLength));
    };
    while (csv.next_row()) {
      const std::uint32_t volume_id = is_numbered ? 0 : csv.integer<std::uint32_t>(volume);
      const auto layer_id = csv.integer<std::uint32_t>(layer);
      HitCloud& cloud = clouds[{volume_id, layer_id}];
      if (clouds.size() > kMostClouds) csv.reject_row(fmt::format("the hits name over {} layers", kMostClouds));
      cloud.is_numbered = is_numbered, cloud.volume_id = volume_id, cloud.layer_id = layer_id;
      const double across = length(x), radius = std::hypot(across, length(y));
      cloud.r.add(radius);
      cloud.z.add(length(z));
      cloud.radius_sum += radius;
      ++cloud.hits;
    }
  }
  std::vector<HitCloud> list;
  list.reserve(clouds.size());
  for (const auto& [name, cloud] : clouds) list.push_back(cloud);
  return list;
}

/// The volume that a description gives a layer.
struct Envelope {
  bool is_disc;
  Range r, z;

  /// `margin` is a fraction of the usual margin, which leaves room for the hits of other events.
  Envelope(const HitCloud& cloud, double margin) : is_disc(cloud.is_disc()) {
    constexpr double kAcross = 0.1, kAlong = 0.01;            // margins, as fractions of the hits' span
    constexpr double kLeast = 0.002, kLeastHalfLength = 0.1;  // kLeast covers the rounding of the text [mm]
    const auto room = [&](const Range& range, bool is_across) {
      return kLeast + margin * (is_across ? kAcross * range.span() + kLeastHalfLength : kAlong * range.span());
    };
    r = cloud.r.widened(room(cloud.r, !is_disc));
    z = cloud.z.widened(room(cloud.z, is_disc));
    const double middle = is_disc ? z.middle() : 0;
    z = Range{middle, middle}.widened(std::max({z.high - middle, middle - z.low, kLeastHalfLength}));
  }

  /// Barrels may not share a radius even where their lengths differ, but all of them reach z = 0.
  bool meets(const Envelope& other) const { return r.widened(Layer::kRounding).meets(other.r) && z.meets(other.z); }
};

/// Returns a layer's envelope with the widest margin that keeps it clear of all other layers.
Envelope envelope_of(const HitCloud& cloud, const std::vector<HitCloud>& all) {
  const HitCloud* obstacle = nullptr;
  for (const double margin : {1.0, 0.3, 0.1, 0.0}) {
    const Envelope envelope(cloud, margin);
    const auto met = std::ranges::find_if(all, [&](const HitCloud& other) {
      return &other != &cloud && envelope.meets(Envelope(other, margin == 0 ? 0 : 1));
    });
    if (met == all.end()) return envelope;
    obstacle = &*met;
  }
  io::refuse("{} overlaps {}; layers must be barrels around z = 0, or discs, that stay clear of each other",
             cloud.name(), obstacle->name());
}

std::string layer_table(const HitCloud& cloud, const Envelope& envelope) {
  std::string text = "\n[[layers]]\n";
  if (!cloud.is_numbered) text += fmt::format("volume_id = {}\nlayer_id = {}\n", cloud.volume_id, cloud.layer_id);
  text += envelope.is_disc ? fmt::format("shape = \"disc\"\nz = {:.3f}\n", envelope.z.middle())
                           : fmt::format("radius = {:.3f}\n", cloud.radius_sum / static_cast<double>(cloud.hits));
  return text + fmt::format(
                    "min_radius = {:.3f}\nmax_radius = {:.3f}\nhalf_length = {:.3f}\n"
                    "x_over_x0 = 0.01\nsigma_u = 0.05\nsigma_v = 0.05\n",
                    envelope.r.low, envelope.r.high, envelope.z.span() / 2);
}

}  // namespace

io::Description draft_description(const DraftOptions& options) {
  constexpr double kPipeShare = 0.7, kLeastRadius = 1;  // pipe over innermost radius; least such radius [mm]
  std::vector<HitCloud> clouds = read_clouds(options);
  if (clouds.empty()) io::refuse("there are no hits in {}", io::join(options.hits));
  const HitCloud innermost = std::ranges::min(clouds, {}, [](const HitCloud& cloud) { return cloud.r.low; });
  if (innermost.r.low < kLeastRadius) {
    io::refuse("{} leaves no room for a beam; check --unit", innermost.name());
  }
  if (!innermost.is_numbered) {
    // Barrels come from the inside out, and then the discs of each side from the centre out.
    std::ranges::sort(clouds, {}, [](const HitCloud& cloud) {
      const double z = cloud.is_disc() ? cloud.z.middle() : 0;
      return std::tuple(cloud.is_disc(), z < 0, std::abs(z), cloud.r.low);
    });
  }
  std::string text = fmt::format(
      "# Drafted from hits. The beam pipe, the thicknesses and the resolutions start as guesses, for `twintrack\n"
      "# calibrate` to refine. Units: mm, GeV, tesla, ns and radians.\n"
      "name = \"draft\"\nfield = {}\n\n[beam_pipe]\nradius = {:.1f}\nx_over_x0 = 0.002\n",
      options.field, kPipeShare * innermost.r.low);
  for (std::size_t i = 0; i < clouds.size(); ++i) {
    if (clouds[i].is_numbered && clouds[i].layer_id != i) io::refuse("no hit has layer {}; layers count from 0", i);
    text += layer_table(clouds[i], envelope_of(clouds[i], clouds));
  }
  return io::parse_description(std::move(text), "the draft");
}

}  // namespace twintrack::calibration
