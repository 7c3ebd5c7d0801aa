#include "io/config/rings.hpp"

#include <memory>

#include "io/base/messages.hpp"
#include "io/config/module_table.hpp"
#include "shared/event/events.hpp"

namespace twintrack::io {
namespace {

/// One ring of modules, as docs/detectors.md describes it. Lengths are in mm.
struct Ring {
  std::uint32_t count = 0, copies = 1;
  float radius = 0, z = 0, spacing = 0;
  float width = 0, outer_width = 0, length = 0;
  float phase = 0, tilt = 0;
  std::vector<float> stagger{0};
};

void read_ring(TomlReader& toml, const Layer& layer, Ring& ring) {
  constexpr float kLeastSize = 0.02F;  // [mm]
  toml.require({"count", "radius", "width", "length"});
  toml.integer("count", ring.count, 3, 10000);
  toml.number("radius", ring.radius, kLeastSize, kMaxLength);
  toml.number("z", ring.z, -kMaxLength, kMaxLength);
  toml.number("width", ring.width, kLeastSize, kMaxLength);
  toml.number("length", ring.length, kLeastSize, kMaxLength);
  toml.number("phase", ring.phase, -1, 1);
  toml.numbers("stagger", ring.stagger, -1000, 1000);
  ring.outer_width = ring.width;
  if (layer.is_disc()) {
    toml.number("outer_width", ring.outer_width, kLeastSize, kMaxLength);
    return;
  }
  toml.number("tilt", ring.tilt, -1.2F, 1.2F);
  toml.integer("copies", ring.copies, 1, 10000);
  toml.number("spacing", ring.spacing, kLeastSize, kMaxLength);
  if (ring.copies > 1) toml.require({"spacing"});
  if (toml.has("spacing")) toml.require({"copies"});
}

/// Module i of the ring's copy at `z`. Its u runs anticlockwise, and its v along z on a barrel and outwards on a disc.
SensorPlane plane_of(const Ring& ring, Shape shape, float z, std::uint32_t i) {
  const float azimuth = math::kTwoPi * (static_cast<float>(i) + ring.phase) / static_cast<float>(ring.count);
  const float stagger = ring.stagger[i % ring.stagger.size()];
  const math::SinCos place = math::sincos(azimuth), facing = math::sincos(azimuth + ring.tilt);
  const Vector3f outwards{place.cos, place.sin, 0}, u{-facing.sin, facing.cos, 0}, along_beam{0, 0, 1};
  if (shape == Shape::kDisc) return {outwards * ring.radius + along_beam * (z + stagger), u, outwards};
  return {outwards * (ring.radius + stagger) + along_beam * z, u, along_beam};
}

void add_modules(const TomlReader& toml, const Ring& ring, const Layer& layer, std::uint32_t index,
                 std::vector<Module>& modules) {
  if (modules.size() + std::size_t{ring.count} * ring.copies > kMostModules) {
    toml.reject("rings", fmt::format("bring the detector over the limit of {} modules", kMostModules));
  }
  for (std::uint32_t copy = 0; copy < ring.copies; ++copy) {
    const float z = math::fma(static_cast<float>(copy), ring.spacing, layer.z + ring.z);
    for (std::uint32_t i = 0; i < ring.count; ++i) {
      const SensorPlane plane = plane_of(ring, layer.shape, z, i);
      modules.push_back({index, kUnnamedModule, plane, ring.width / 2, ring.outer_width / 2, ring.length / 2});
      if (const auto overhang = overhang_of(modules.back(), layer)) {
        toml.reject("rings", fmt::format("have a module at radius {} that {}", ring.radius, *overhang));
      }
    }
  }
}

}  // namespace

void read_rings(TomlReader& toml, const Layer& layer, std::uint32_t index, std::vector<Module>& modules) {
  if (toml.has("rings") && toml.has("staves")) toml.reject("rings", "cannot stand beside 'staves'");
  const auto rings = std::make_shared<std::vector<Ring>>();
  toml.sequence(
      "rings", 0, [&](std::size_t size) { rings->resize(size); },
      [&](std::size_t i) { read_ring(toml, layer, (*rings)[i]); });
  // The modules are added when the table closes, as only then are the layer's bounds complete.
  toml.on_close([rings, index, &toml, &layer, &modules] {
    for (const Ring& ring : *rings) add_modules(toml, ring, layer, index, modules);
  });
}

}  // namespace twintrack::io
