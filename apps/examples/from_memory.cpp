// Makes an event of twelve ideal helices in memory, and tracks it.
// Usage: from_memory [DEVICE], where DEVICE is as for `twintrack run --device`.
#include <cmath>
#include <cstdio>
#include <twintrack/twintrack.hpp>

namespace {

/// Particle n comes from the origin with a pT of n / 2 GeV, and its hits have the IDs 100 n + layer.
twintrack::Event make_event() {
  constexpr float kField = 0.5F;  // Bz [T]
  twintrack::Event event;
  event.field = kField;
  for (int particle = 1; particle <= 12; ++particle) {
    const double pt = 0.5 * particle, phi = 0.5 * particle, tan_lambda = 0.1 * (particle - 6.5);
    const double charge = particle % 2 == 0 ? 1 : -1, bend_radius = pt / (0.299792458e-3 * kField);  // [mm]
    int layer = 0;
    for (const double radius : {23.4, 31.41, 39.19, 196.21, 245.6, 343.88, 393.33}) {
      const double half_turn = std::asin(radius / (2 * bend_radius));
      event.hit_id.push_back(100 * particle + layer++);
      event.x.push_back(static_cast<float>(radius * std::cos(phi - charge * half_turn)));
      event.y.push_back(static_cast<float>(radius * std::sin(phi - charge * half_turn)));
      event.z.push_back(static_cast<float>(2 * half_turn * bend_radius * tan_lambda));
    }
  }
  return event;
}

}  // namespace

int main(int argc, char** argv) try {
  twintrack::Options options;
  if (argc > 1) options.device = argv[1];
  twintrack::Tracker tracker(twintrack::Detector::load("alice-its"), "its", options);
  const twintrack::Result result = tracker.run(make_event());

  std::printf("%zu tracks on %s\n", result.tracks().size(), tracker.devices()[0].name.c_str());
  for (const twintrack::Track& track : result.tracks()) {
    std::printf("pT %.1f GeV, eta %+.2f, charge %+d, hits", track.inner.pt(), track.inner.eta(), track.inner.charge());
    for (const std::uint64_t id : track.hit_ids) std::printf(" %ju", std::uintmax_t{id});
    std::printf("\n");
  }
} catch (const twintrack::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
