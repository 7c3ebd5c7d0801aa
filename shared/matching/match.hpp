// Pairs the tracks of the chamber with those of the silicon.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "shared/finding/windows.hpp"
#include "shared/fitting/difference.hpp"
#include "shared/matching/ends.hpp"
#include "shared/matching/settings.hpp"

namespace twintrack::matching {

/// The keys that sort silicon tracks by frame and azimuth. Tracks that do not reach the cylinder come last in their
/// frame.
struct AzimuthKeys {
  enum : Index { kBits = 11, kBins = (1U << kBits) - 1 };

  static Index bin(float phi) {
    return math::clamped_bin((math::wrap_angle(phi) + math::kPi) * (float{kBins} / math::kTwoPi), kBins);
  }
  static std::uint64_t key(Index frame, Index bin) { return std::uint64_t{frame} << kBits | bin; }
};

/// Computes each silicon track's sort key.
struct KeySiliconEnds {
  const SiliconEnd* ends;
  std::uint64_t* keys;

  void operator()(Index i) const {
    keys[i] = AzimuthKeys::key(ends[i].time.frame,
                               ends[i].is_there ? AzimuthKeys::bin(ends[i].phi()) : Index{AzimuthKeys::kBins});
  }
};

struct Match {
  /// The chamber's track, and the silicon's, whose numbers follow those of all chamber tracks.
  std::array<Index, 2> tracks;
  float chi2;
  float shift;  ///< the shift along z that the silicon's track gives the chamber's [mm]
  float score;  ///< see MatchSettings::min_score
};

/// Tests one pair of tracks. The true partner of a chamber track follows a Student's t density, whose tails stand for
/// hard scattering. It competes with `others`, the number of silicon tracks in the frame.
struct MatchTest {
  const EventInfo* events;
  FieldShape field_shape;
  MatchSettings settings;
  float area;  ///< the cylinder's area [mm^2]

  /// Returns the largest chi2 with which a pair could still reach min_score, even if the silicon's track had no errors.
  /// It is small for a poorly measured chamber track.
  float most_chi2(const ChamberEnd& outer, Index others) const {
    TrackState exact = outer.state;
    exact.covariance = {};
    Difference own;
    if (!own.measure(exact, outer.state, 0)) return -1;
    const float spare = peak_score(outer, own, others) - settings.min_score;
    return math::min(tails() * (math::exp(spare / power()) - 1), settings.max_chi2);
  }

  /// Returns the half width of the search window in azimuth [rad]. It uses only the error of the chamber's track, which
  /// has been extrapolated much further.
  static float reach(const ChamberEnd& outer, float most_chi2) {
    return math::sqrt(most_chi2 * outer.state.covariance(kY, kY)) / outer.state.x;
  }

  static bool is_near(const ChamberEnd& outer, const SiliconEnd& inner, float most_chi2) {
    const auto agree = [&](float difference, Parameter i) {
      return difference * difference <= most_chi2 * (outer.state.covariance(i, i) + inner.state.covariance(i, i));
    };
    return agree(outer.state.tan_lambda - inner.state.tan_lambda, kTanLambda) &&
           agree(outer.state.q_over_pt - inner.state.q_over_pt, kQOverPt);
  }

  /// Tests a pair, and fills in all members of `match` except its tracks.
  bool passes(const ChamberEnd& outer, const SiliconEnd& inner, Index others, float most_chi2, Match& match) const {
    const Interval when = outer.time.allowed.common(inner.time.interval);
    if (when.empty() || !(math::abs(math::wrap_angle(outer.phi() - inner.phi())) <= reach(outer, most_chi2)))
      return false;
    const TrackState& state = inner.state;
    const float field = events[outer.event].field *
                        FieldShape::bending(field_shape.at(state.position()), state.heading(), state.tan_lambda);
    Difference difference;
    if (!difference.measure(state, outer.state, field)) return false;
    match.shift = outer.time.nearest_shift(difference.z, when);
    match.chi2 = difference.chi2_after(match.shift);
    match.score = peak_score(outer, difference, others) - power() * math::log(1 + match.chi2 / tails());
    return match.chi2 < settings.max_chi2 && match.score > settings.min_score;
  }

 private:
  /// These are the density's degrees of freedom, and its exponent in five dimensions.
  static float tails() { return 6; }
  static float power() { return (tails() + 5) / 2; }

  float peak_score(const ChamberEnd& outer, const Difference& difference, Index others) const {
    // Unrelated tracks are spread over the cylinder, and over about the volume kVolume in sin(phi), tan(lambda) and
    // q/pT [1/GeV]. kPeak is the height of the standardised density at its centre.
    constexpr float kVolume = 160, kPeak = 0.017F;
    return math::log(kPeak * kVolume * area / static_cast<float>(others)) -
           0.5F * (difference.log_determinant + math::log(difference.z_variance + outer.time.shift_variance()));
  }
};

struct MatchWindow {
  WindowPiece piece;
  Index others;  ///< the number of silicon tracks in the window's frame
  float most_chi2;
};

/// Lists the pieces of each chamber track's search windows among the sorted silicon tracks.
struct ListMatchWindows {
  using Item = MatchWindow;

  its::IndexedBatch batch;
  const ChamberEnd* ends;
  const std::uint64_t* keys;  ///< the silicon tracks' keys, sorted
  Index key_count;
  MatchTest test;
  float stagger;  ///< how far a silicon track's time may lie outside its frame [ns]

  Origin origin(Index i) const { return ends[i].origin(); }

  template <class Emit, class Work>
  void operator()(Index i, Emit& emit, Work& work) const {
    constexpr float kWidest = 3, kRounding = 1e-5F;  // a wider window would overlap itself [rad]
    const ChamberEnd own = ends[i];
    if (!own.is_there) return;
    const Interval time{own.time.allowed.start - stagger, own.time.allowed.end + stagger};
    for (const Index frame : metered(frames_within(batch, own.event, its::kVertexLayer, time), work)) {
      const auto between = [&](Range among, Index first, Index last) {
        return keys_between(keys, among, AzimuthKeys::key(frame, first), AzimuthKeys::key(frame, last));
      };
      const Range in_frame = between({0, key_count}, 0, AzimuthKeys::kBins);
      const float most_chi2 = in_frame.empty() ? 0 : test.most_chi2(own, in_frame.size());
      if (!(most_chi2 > 0)) continue;
      const float reach = MatchTest::reach(own, most_chi2) + kRounding;
      const Index low = reach < kWidest ? AzimuthKeys::bin(own.phi() - reach) : 0;
      const Index high = reach < kWidest ? AzimuthKeys::bin(own.phi() + reach) : AzimuthKeys::kBins - 1;
      const auto list = [&](const WindowPiece& piece) { emit(MatchWindow{piece, in_frame.size(), most_chi2}); };
      // A window across phi = pi has two parts.
      if (low > high) for_each_piece(i, between(in_frame, 0, high), list);
      for_each_piece(i, between(in_frame, low, low > high ? AzimuthKeys::kBins - 1 : high), list);
    }
  }
};

/// The search that `search_pieces` runs to find the matches.
struct MatchSearch {
  using Item = Match;

  BothEnds ends;
  const Index* order;  ///< the silicon tracks' indices in sorted order
  const MatchWindow* windows;
  MatchTest test;

  Origin origin(Index i) const { return ends.outer[windows[i].piece.owner].origin(); }
  Range candidates(Index i) const { return windows[i].piece.candidates; }

  bool is_near(Index i, Index k) const {
    return MatchTest::is_near(ends.outer[windows[i].piece.owner], ends.inner[order[k]], windows[i].most_chi2);
  }

  bool passes(Index i, Index k, Match& match) const {
    const MatchWindow& window = windows[i];
    match.tracks = {window.piece.owner, ends.outer_count + order[k]};
    return test.passes(ends.outer[window.piece.owner], ends.inner[order[k]], window.others, window.most_chi2, match);
  }
};

/// Lists every pair that passes. See ListMatchWindows for `stagger`.
template <class Executor>
List<Match> find_matches(Executor& ex, const its::IndexedBatch& batch, const BothEnds& ends, const MatchTest& test,
                         float stagger) {
  auto* const keys = ex.template allocate<std::uint64_t>(ends.inner_count);
  ex.for_each(ends.inner_count, KeySiliconEnds{ends.inner, keys});
  const Sorted<std::uint64_t> sorted =
      ex.sort(keys, ends.inner_count, AzimuthKeys::kBits + std::bit_width(batch.frame_count));
  const List<MatchWindow> windows =
      ex.expand(ends.outer_count, ListMatchWindows{batch, ends.outer, sorted.keys, ends.inner_count, test, stagger});
  return search_pieces(ex, windows.count, MatchSearch{ends, sorted.order, windows.items, test});
}

/// Presents the matches to `resolve` as its candidates.
struct MatchCandidates {
  const Match* matches;
  const ChamberEnd* outer_ends;
  bool* is_undecided;
  Index* accepted;  ///< each track's accepted match, or kNone; tracks are numbered as in Match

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

/// Places each match's first bid for its two tracks.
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
