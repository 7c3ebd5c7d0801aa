// Pairs the tracks of the chamber with those of the silicon.
#pragma once

#include <array>
#include <cstdint>

#include "shared/fitting/difference.hpp"
#include "shared/matching/ends.hpp"
#include "shared/matching/settings.hpp"

namespace twintrack::matching {

/// Orders silicon tracks by frame and azimuth. Those that do not reach the cylinder end their frame.
struct AzimuthKeys {
  enum : Index { kBits = 11, kBins = (1U << kBits) - 1 };

  static Index bin(float phi) {
    return math::clamped_bin((math::wrap_angle(phi) + math::kPi) * (float{kBins} / math::kTwoPi), kBins);
  }
  static std::uint64_t key(Index frame, Index bin) { return std::uint64_t{frame} << kBits | bin; }
};

/// One item for each silicon track.
struct KeySiliconEnds {
  const SiliconEnd* ends;
  std::uint64_t* keys;

  void operator()(Index i) const {
    keys[i] = AzimuthKeys::key(ends[i].time.frame,
                               ends[i].is_there ? AzimuthKeys::bin(ends[i].phi()) : Index{AzimuthKeys::kBins});
  }
};

struct Match {
  std::array<Index, 2> tracks;  ///< the chamber's, and the silicon's counted on from all of the chamber's
  float chi2;
  float shift;  ///< along z, which the silicon gives the chamber's track [mm]
  float score;  ///< see MatchSettings::min_score
};

/// The test of one pair.
struct MatchTest {
  const EventInfo* events;
  FieldShape field_shape;
  MatchSettings settings;
  float area;  ///< of the cylinder [mm^2]

  /// In azimuth. The error is that of the chamber's track, which has come much further.
  float reach(const ChamberEnd& outer) const {
    return math::sqrt(settings.max_chi2 * outer.state.covariance(kY, kY)) / outer.state.x;
  }

  bool is_near(const ChamberEnd& outer, const SiliconEnd& inner) const {
    const auto agree = [&](float difference, Parameter i) {
      return difference * difference <=
             settings.max_chi2 * (outer.state.covariance(i, i) + inner.state.covariance(i, i));
    };
    return agree(outer.state.tan_lambda - inner.state.tan_lambda, kTanLambda) &&
           agree(outer.state.q_over_pt - inner.state.q_over_pt, kQOverPt);
  }

  /// Sets all of the match but its tracks. The silicon has `others` tracks in the frame.
  bool passes(const ChamberEnd& outer, const SiliconEnd& inner, Index others, Match& match) const {
    const Interval when = outer.time.allowed.common(inner.time.interval);
    if (when.empty() || !(math::abs(math::wrap_angle(outer.phi() - inner.phi())) <= reach(outer))) return false;
    const TrackState& state = inner.state;
    const float field = events[outer.event].field *
                        FieldShape::bending(field_shape.at(state.position()), state.heading(), state.tan_lambda);
    Difference difference;
    if (!difference.measure(state, outer.state, field)) return false;
    match.shift = outer.time.nearest_shift(difference.z, when);
    match.chi2 = difference.chi2_after(match.shift);
    // The partner has a Student's t density, whose tails stand for hard scattering. Random tracks are spread over the
    // cylinder, and over about this volume in sin(phi), tan(lambda) and q/pT [1/GeV].
    constexpr float kTails = 6, kDegrees = 5, kPeak = 0.017F, kVolume = 160;
    match.score = math::log(kPeak * kVolume * area / static_cast<float>(others)) -
                  0.5F * ((kTails + kDegrees) * math::log(1 + match.chi2 / kTails) + difference.log_determinant +
                          math::log(difference.z_variance + outer.time.shift_variance()));
    return match.chi2 < settings.max_chi2 && match.score > settings.min_score;
  }
};

/// One item for each track of the chamber.
struct FindMatches {
  using Item = Match;

  its::IndexedBatch batch;
  const ChamberEnd* outer_ends;
  const SiliconEnd* inner_ends;
  Index outer_count, inner_count;
  Sorted<std::uint64_t> sorted;
  MatchTest test;
  float stagger;  ///< how far a silicon track's time may lie outside its frame [ns]

  Origin origin(Index i) const {
    return {outer_ends[i].event, outer_ends[i].is_there ? math::ordered_bits(outer_ends[i].state.z) : 0};
  }

  template <class Emit, class Work>
  void operator()(Index i, Emit& emit, Work& work) const {
    const ChamberEnd own = outer_ends[i];
    if (!own.is_there) return;
    constexpr float kWidest = 3, kRounding = 1e-5F;  // a window that is wider would overlap itself
    const float reach = test.reach(own) + kRounding;
    const Index low = reach < kWidest ? AzimuthKeys::bin(own.phi() - reach) : 0;
    const Index high = reach < kWidest ? AzimuthKeys::bin(own.phi() + reach) : AzimuthKeys::kBins - 1;
    const Interval time{own.time.allowed.start - stagger, own.time.allowed.end + stagger};
    for (const Index frame : metered(frames_within(batch, own.event, its::kVertexLayer, time), work)) {
      const Range in_frame = keys_between(sorted.keys, {0, inner_count}, AzimuthKeys::key(frame, 0),
                                          AzimuthKeys::key(frame, AzimuthKeys::kBins));
      const Index others = in_frame.size();
      // A window across phi = pi has two pieces.
      for (Index piece = low <= high ? 1 : 0; piece < 2; ++piece) {
        const Index first = piece == 0 ? 0 : low, last = piece == 0 || low <= high ? high : AzimuthKeys::kBins - 1;
        visit_passing<1>(
            keys_between(sorted.keys, in_frame, AzimuthKeys::key(frame, first), AzimuthKeys::key(frame, last)), work,
            [&](Index k) { return test.is_near(own, inner_ends[sorted.order[k]]); },
            [&](Index k) {
              Match match{{i, outer_count + sorted.order[k]}, 0, 0, 0};
              if (test.passes(own, inner_ends[sorted.order[k]], others, match)) emit(match);
            });
      }
    }
  }
};

/// The matches as the resolver sees them.
struct MatchCandidates {
  const Match* matches;
  const ChamberEnd* outer_ends;
  bool* is_undecided;
  Index* accepted;  ///< the match of each track, numbered as in Match, or kNone

  Origin origin(Index i) const { return {outer_ends[matches[i].tracks[0]].event, rank(i)}; }
  bool is_open(Index i) const { return is_undecided[i]; }
  Rank rank(Index i) const { return greatest_first(matches[i].score); }
  IndexSpan items(Index i) const { return {matches[i].tracks.data(), 2}; }
  bool is_taken(Index track) const { return accepted[track] != kNone; }
  void settle(Index i, Outcome outcome) const {
    if (outcome == Outcome::kAccepted) accepted[matches[i].tracks[0]] = accepted[matches[i].tracks[1]] = i;
    if (outcome == Outcome::kAccepted || outcome == Outcome::kRejected) is_undecided[i] = false;
  }
};

/// One item for each match.
template <class Atomics>
struct BidForTracks {
  MatchCandidates candidates;
  Auction auction;

  void operator()(Index i) const {
    candidates.is_undecided[i] = true;
    auction.place<Atomics>(bid_of(candidates.rank(i), i), candidates.items(i));
  }
};

}  // namespace twintrack::matching
