// Finds the pairs of tracks that may be the daughters of a neutral particle from the beam line.
#pragma once

#include <bit>
#include <cstdint>

#include "shared/finding/windows.hpp"
#include "shared/vertexing/decay_channels.hpp"
#include "shared/vertexing/decay_daughters.hpp"

namespace twintrack::vertexing {

/// The keys that sort daughters by event, time slot, charge and angular momentum.
struct DaughterKeys {
  enum : unsigned { kMomentBits = 16, kSlotBits = 13 };

  float time_reach;  ///< the length of a slot [ns]

  /// Returns the number of bits in a key below those of the event.
  unsigned bits() const { return kMomentBits + 1 + (time_reach > 0 ? unsigned{kSlotBits} : 0); }
  Index slot_at(float time) const { return time_reach > 0 ? math::clamped_bin(time / time_reach, 1U << kSlotBits) : 0; }
  std::uint64_t key(Index event, Index slot, bool is_positive, float moment) const {
    return std::uint64_t{event} << bits() | (2 * slot + (is_positive ? 1 : 0)) << kMomentBits |
           math::ordered_bits(moment) >> (32 - kMomentBits);
  }
};

/// Computes each daughter's sort key.
struct KeyDaughters {
  const Daughter* daughters;
  DaughterKeys order;
  std::uint64_t* keys;

  void operator()(Index i) const {
    const Daughter& own = daughters[i];
    keys[i] = order.key(own.event, order.slot_at(own.time.assumed), own.q_over_pt > 0, own.moment);
  }
};

/// Two daughters, and where their helices meet.
struct DecaySeed {
  Index positive, negative;              ///< indices among the daughters
  Vector2 place;                         ///< the meeting point, measured from the beam line [mm]
  float positive_shift, negative_shift;  ///< the shifts along z that bring both to a common time [mm]
};

/// Tests one pair of daughters. It ignores the material, and so only preselects for the fit.
struct PairTest {
  DecaySettings settings;
  float time_reach;  ///< [ns]

  /// Returns whether the pair's parent points to the beam, and the two are not just primaries.
  bool may_be_siblings(const Daughter& a, const Daughter& b) const {
    if (a.has_vertex && b.has_vertex && !look_like_conversion(a, b)) return false;
    return math::square(a.moment + b.moment) <= settings.max_pointing_chi2 * (a.moment_variance + b.moment_variance);
  }

  /// Tests whether the helices meet with a known mass, and sets the seed's place and shifts.
  bool passes(const Daughter& positive, const Daughter& negative, DecaySeed& seed) const {
    constexpr float kTouching = 9;  // the chi2 within which two tracks may be those of a conversion
    if (positive.time.allowed.common(negative.time.allowed).empty() ||
        !(math::abs(positive.time.assumed - negative.time.assumed) <= time_reach))
      return false;
    const Vector2 between = chord_between(positive.centre, negative.centre);
    const float distance = between.length(), r1 = math::abs(positive.radius), r2 = math::abs(negative.radius);
    const float gap = distance - (r1 + r2), variance = positive.d0_variance + negative.d0_variance;
    if (!(distance > math::abs(r1 - r2)) || (gap > 0 && gap * gap > 2 * settings.max_vertex_chi2 * variance))
      return false;

    // Circles that nearly touch are taken to meet at that point. Their two crossings would lie far from it, and come
    // only from the errors.
    const bool touch = gap >= 0 || (gap * gap < kTouching * variance && positive.has_dip_of(negative));
    const float beyond = touch ? 0.5F * gap : gap * (distance - r1 + r2) / (2 * distance);
    const float aside = touch ? 0 : math::sqrt(math::max(-beyond * (2 * r1 + beyond), 0.0F));
    const Vector2 along = between * (1 / distance), middle = positive.centre + along * (r1 + beyond);
    float least = 2 * settings.max_vertex_chi2;
    bool is_found = false;
    for (Index side = 0; side < (touch ? 1 : 2); ++side) {
      DecaySeed trial = seed;
      trial.place = middle + along.left() * (side == 0 ? aside : -aside);
      float chi2 = 0;
      if (!meet(positive, negative, trial, chi2) || !(chi2 < least)) continue;
      least = chi2, seed = trial, is_found = true;
    }
    return is_found && has_known_mass(positive.momentum_at(seed.place), negative.momentum_at(seed.place));
  }

 private:
  /// Returns whether the daughters may start at the seed's place. It sets the seed's shifts, and `chi2` for the
  /// distance in z that remains.
  bool meet(const Daughter& positive, const Daughter& negative, DecaySeed& seed, float& chi2) const {
    const Vector3f first = positive.momentum_at(seed.place), second = negative.momentum_at(seed.place);
    const Vector3f parent = first + second;
    if (!(parent.transverse().dot(seed.place) > 0)) return false;
    // `along` is the variance of the place along the tracks. If they are parallel, only their bending limits it.
    const float across = positive.d0_variance + negative.d0_variance;
    const float sin_opening = first.transverse().cross(second.transverse()) * positive.q_over_pt * negative.q_over_pt;
    const float along =
        across / math::fma(0.5F * math::sqrt(across), math::abs(1 / positive.radius - 1 / negative.radius),
                           sin_opening * sin_opening);
    const float path1 = positive.path_to(seed.place), path2 = negative.path_to(seed.place);
    const float late = math::max(path1 - positive.latest_path, path2 - negative.latest_path);
    if (late > 0 && late * late > 2 * settings.max_vertex_chi2 * along) return false;

    const TrackTime &time1 = positive.time, &time2 = negative.time;
    const float z1 = math::fma(path1, positive.tan_lambda, positive.z0);
    const float z2 = math::fma(path2, negative.tan_lambda, negative.z0);
    // The time is chosen to bring the two tracks together in z. If both drift in the same direction, it is chosen so
    // that their parent starts at z = 0.
    float time = time1.assumed;
    if (time1.z_per_ns != time2.z_per_ns) {
      time += (z2 + time2.shift_at(time) - z1) / (time1.z_per_ns - time2.z_per_ns);
    } else if (time1.drifts()) {
      time += (parent.z * seed.place.length() / parent.transverse().length() - z1) / time1.z_per_ns;
    }
    const Interval when = time1.allowed.common(time2.allowed);
    time = math::clamp(time, when.start, when.end);
    seed.positive_shift = time1.shift_at(time), seed.negative_shift = time2.shift_at(time);
    chi2 = math::square((z1 + seed.positive_shift) - (z2 + seed.negative_shift)) /
           math::fma(math::square(positive.tan_lambda - negative.tan_lambda), along,
                     positive.z0_variance + negative.z0_variance);
    return true;
  }

  bool has_known_mass(Vector3f positive, Vector3f negative) const {
    constexpr float kWider = 1.5F;  // widens the mass windows, as the fit will still move the masses
    for (Index name = 0; name < kChannelCount; ++name) {
      const Channel channel = Channel::of(name, settings);
      if (math::abs(channel.invariant_mass(positive, negative) - channel.mass) < kWider * channel.window) return true;
    }
    return false;
  }
};

/// Lists the pieces of each daughter's search window in angular momentum. A pair is found by the daughter with the
/// larger error, as its window covers both errors.
struct ListDecayWindows {
  using Item = WindowPiece;

  List<Daughter> daughters;
  const std::uint64_t* keys;  ///< the daughters' keys, sorted
  PairTest test;

  Origin origin(Index i) const { return daughters[i].origin(); }

  template <class Emit, class Work>
  void operator()(Index i, Emit& emit, Work& /*work*/) const {
    const Daughter& own = daughters[i];
    const DaughterKeys order{test.time_reach};
    const float reach = math::sqrt(2 * test.settings.max_pointing_chi2 * own.moment_variance);
    const Index last_slot = order.slot_at(own.time.assumed + test.time_reach);
    for (Index slot = order.slot_at(own.time.assumed - test.time_reach); slot <= last_slot; ++slot) {
      const auto key = [&](float moment) { return order.key(own.event, slot, !(own.q_over_pt > 0), moment); };
      for_each_piece(
          i, keys_between(keys, {0, daughters.count.value()}, key(-own.moment - reach), key(-own.moment + reach)),
          [&](const WindowPiece& piece) { emit(piece); });
    }
  }
};

/// The search that `search_pieces` runs to find the decay seeds.
struct DecaySearch {
  using Item = DecaySeed;

  const Daughter* daughters;
  const Index* order;  ///< the daughters' indices in sorted order
  const WindowPiece* pieces;
  PairTest test;

  Origin origin(Index i) const { return daughters[pieces[i].owner].origin(); }
  Range candidates(Index i) const { return pieces[i].candidates; }

  bool is_near(Index i, Index k) const {
    const Daughter &own = daughters[pieces[i].owner], &other = daughters[order[k]];
    const bool is_sharper = other.moment_variance < own.moment_variance ||
                            (other.moment_variance == own.moment_variance && own.q_over_pt > 0);
    return is_sharper && test.may_be_siblings(own, other);
  }

  bool passes(Index i, Index k, DecaySeed& seed) const {
    const Index own = pieces[i].owner;
    const bool is_positive = daughters[own].q_over_pt > 0;
    seed.positive = is_positive ? own : order[k], seed.negative = is_positive ? order[k] : own;
    return test.passes(daughters[seed.positive], daughters[seed.negative], seed);
  }
};

template <class Executor>
List<DecaySeed> find_decay_seeds(Executor& ex, const List<Daughter>& daughters, Index events, const PairTest& test) {
  const DaughterKeys order{test.time_reach};
  auto* const keys = ex.template allocate<std::uint64_t>(daughters.count.bound);
  ex.for_each(daughters.count, KeyDaughters{daughters.items, order, keys});
  const Sorted<std::uint64_t> sorted = ex.sort(keys, daughters.count, order.bits() + std::bit_width(events));
  const List<WindowPiece> pieces = ex.expand(daughters.count, ListDecayWindows{daughters, sorted.keys, test});
  return search_pieces(ex, pieces.count, DecaySearch{daughters.items, sorted.order, pieces.items, test});
}

}  // namespace twintrack::vertexing
