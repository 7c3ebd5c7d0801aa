#include "benchmarks/cycle.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "io/events/columns.hpp"

namespace twintrack::benchmarks {
namespace {

void turn(float& x, float& y, double cos, double sin) {
  const double turned_x = x * cos - y * sin;
  y = static_cast<float>(x * sin + y * cos);
  x = static_cast<float>(turned_x);
}

}  // namespace

Events cycled(const Events& source, std::size_t first, std::size_t last, const Detector& detector) {
  constexpr double kGoldenAngle = 2.399963229728653;
  if (source.size() == 0) throw std::invalid_argument("the file has no events");
  // A strip's hit means nothing away from its module.
  const bool has_strips = std::ranges::count(detector.layers, Sensor::kStrip, &Layer::sensor) > 0;
  const bool turns = !detector.chamber.exists() && !has_strips && detector.dead_areas.empty() && source.alpha.empty() &&
                     source.vertices.empty();
  Events events;
  io::for_each_hit_column([&](const char*, auto member, io::IfAbsent) {
    (events.*member).reserve((source.*member).size() * ((last - first) / source.size() + 1));
  });
  for (std::size_t e = first; e < last; ++e) {
    const Batch one{source, e % source.size(), e % source.size() + 1};
    io::for_each_hit_column([&](const char*, auto member, io::IfAbsent) {
      if ((source.*member).empty()) return;
      const auto values = one.slice(source.*member);
      (events.*member).insert((events.*member).end(), values.begin(), values.end());
    });
    events.vertices.emplace_back(source.vertices_of(one.first).begin(), source.vertices_of(one.first).end());
    EventInfo& info = events.info.emplace_back(one.info()[0]);
    info.id = static_cast<std::int64_t>(e);
    if (const std::size_t round = e / source.size(); turns && round > 0) {
      const double cos = std::cos(kGoldenAngle * static_cast<double>(round)),
                   sin = std::sin(kGoldenAngle * static_cast<double>(round));
      turn(info.beam_x, info.beam_y, cos, sin);
      for (std::size_t i = events.hit_count(); i < events.x.size(); ++i) turn(events.x[i], events.y[i], cos, sin);
    }
    events.offsets.push_back(events.x.size());
  }
  return events;
}

}  // namespace twintrack::benchmarks
