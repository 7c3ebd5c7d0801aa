// Where silicon and a chamber share a description, each method takes the hits of its own kind.
#pragma once

#include <cstdint>
#include <string_view>

#include "shared/event/event_view.hpp"

namespace twintrack {

enum class HitKind { kSiliconHit, kCluster };

inline bool has_both_kinds(const Detector& detector) { return !detector.layers.empty() && detector.chamber.exists(); }

struct IsOfKind {
  const std::uint16_t* layer;
  Index silicon_layers;
  HitKind kind;

  bool operator()(Index hit) const { return (layer[hit] < silicon_layers) == (kind == HitKind::kSiliconHit); }
};

/// Copies the chosen values of a column, less `subtracted`. It runs once per chosen value.
template <class T>
struct GatherColumn {
  const T* from;
  const Index* chosen;
  T subtracted;
  T* to;

  void operator()(Index i) const { to[i] = static_cast<T>(from[chosen[i]] - subtracted); }
};

struct OwnHits {
  EventView events;
  HitColumns hits;
  Index count;
};

/// Loads a batch as if it had only the hits of one kind, so that a cluster's `layer` is its pad row.
/// `EventView::given_index` leads back to the input. All hits are checked, and they are copied only if the detector has
/// both kinds. In that case `loaded` may point to the batch on the device; otherwise it is null.
/// `arrived` is called as by load_batch, with pieces of the own hits.
template <class Executor, class Arrived = void (*)(const LoadedBatch&, Range)>
OwnHits load_own_hits(Executor& ex, const Detector& detector, const BatchView& batch, HitKind kind,
                      const LoadedBatch* loaded, Arrived arrived = ignore_piece) {
  if (!has_both_kinds(detector)) {
    const LoadedBatch all = load_batch(ex, detector, batch, arrived);
    return {all.events, all.hits, static_cast<Index>(batch.hit_count())};
  }
  const LoadedBatch all = loaded != nullptr ? *loaded : load_batch(ex, detector, batch);
  OwnHits own{all.events, all.hits, static_cast<Index>(batch.hit_count())};

  const auto silicon_layers = static_cast<Index>(detector.layers.size());
  const List<Index> chosen = ex.compact(own.count, IsOfKind{all.hits.layer, silicon_layers, kind});
  own.count = ex.read(chosen.count);
  const auto gather = [&]<class T>(const T* from, const Index* places, Index count, Index subtracted) {
    T* const to = ex.template allocate<T>(count);
    ex.for_each(count, GatherColumn<T>{from, places, static_cast<T>(subtracted), to});
    return to;
  };
  for_each_column(
      [&](std::string_view name, auto*& column) {
        const bool is_row = name == "layer" && kind == HitKind::kCluster;
        if (column != nullptr) column = gather(column, chosen.items, own.count, is_row ? silicon_layers : 0);
      },
      own.hits);
  own.events.first_hit = gather(chosen.offsets, all.events.first_hit, all.events.count + 1, 0);
  own.events.given_hit = chosen.items;
  own.events.first_given_hit = all.events.first_hit;
  arrived({own.events, own.hits}, {0, own.count});
  return own;
}

}  // namespace twintrack
