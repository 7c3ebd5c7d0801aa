// The rows of the output and of the stage dumps.
#pragma once

#include <array>

#include "shared/data/field.hpp"
#include "shared/triplets/match_doublets.hpp"

namespace twintrack::triplets {

/// One item for each kept triplet.
struct ListTripletNodes {
  using Item = Index;
  const Triplet* triplets;
  const Index* kept;

  template <class Emit>
  void operator()(Index i, Emit& emit) const {
    const Triplet& triplet = triplets[kept[i]];
    emit(triplet.inner);
    emit(triplet.middle);
    emit(triplet.outer);
  }
};

struct TripletScore {
  static constexpr const char* kName = "score";
  const Triplet* triplets;
  const Index* kept;

  float operator()(Index i) const { return triplets[kept[i]].score; }
};

/// One row for each event.
struct DescribeCounts {
  struct Row {
    Index doublets, matched, selected;
    static constexpr std::array kFields{Field::index("doublets"), Field::index("matched"), Field::index("selected")};
  };
  const pixel::EventModel* events;
  Index event_count, node_count;
  const Index *doublet_offsets, *matched_offsets, *selected_offsets;  ///< by node

  static Index event(Index i) { return i; }
  Row operator()(Index i) const {
    const Index first = events[i].first_hit, last = i + 1 < event_count ? events[i + 1].first_hit : node_count;
    const auto in_event = [&](const Index* offsets) { return offsets[last] - offsets[first]; };
    return {in_event(doublet_offsets), in_event(matched_offsets), in_event(selected_offsets)};
  }
};

struct DescribeTriplet {
  struct Row {
    std::array<Index, 3> hits;
    float score, curvature;
    static constexpr std::array kFields{Field::index("hits", 3), Field::real("score"), Field::real("curvature")};
  };
  Nodes nodes;
  const Triplet* triplets;

  Index event(Index i) const { return nodes.event_of(triplets[i].middle); }
  Row operator()(Index i) const {
    const Triplet& t = triplets[i];
    return {{nodes.hit_index(t.inner), nodes.hit_index(t.middle), nodes.hit_index(t.outer)}, t.score, t.curvature};
  }
};

}  // namespace twintrack::triplets
