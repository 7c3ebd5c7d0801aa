#include "io/tracks/track_values.hpp"

#include <cmath>

#include "io/tracks/kinematics.hpp"
#include "shared/event/track_row.hpp"

namespace twintrack::io {
namespace {

/// Returns a column, or null unless the table has it with this width.
const Column* column_of(const Table& table, const char* name, std::uint32_t width) {
  const Column* const column = find_named(table.columns, name);
  return column != nullptr && column->width == width ? column : nullptr;
}

constexpr const char *kListedAtPerigee = "listed_at_perigee", *kListedAtInnerHit = "listed_at_inner_hit";

void add_kinematics(const Kinematics& at, TrackValues& values) {
  if (at.charge() != 0) values[value::kPt] = at.pt();
  values[value::kEta] = at.eta();
  values[value::kPhi] = at.phi();
  values[value::kCharge] = at.charge();
  std::ranges::copy(at.global_position(), values.begin() + value::kX);
}

}  // namespace

std::string name_of_value(unsigned position) {
  constexpr std::array<const char*, value::kCount> kNames{"d0", "z0", "phi", "theta", "qop",  "pt",  "eta",
                                                          "q",  "x",  "y",   "z",     "chi2", "ndf", "dedx"};
  return std::string(position < value::kCount ? "" : "sigma_").append(kNames[position % value::kCount]);
}

void TrackValues::complete() {
  using namespace value;
  TrackValues& v = *this;
  const auto add = [&](unsigned position, double derived) {
    if (std::isnan(v[position]) && std::isfinite(derived)) v[position] = derived;
  };
  add(kTheta, 2 * std::atan(std::exp(-v[kEta])));
  const double sin = std::sin(v[kTheta]), cot = 1 / std::tan(v[kTheta]);
  add(kEta, std::asinh(cot));
  add(kPt, sin / std::abs(v[kQOverP]));
  if (!std::isnan(v[kQOverP])) add(kCharge, int{v[kQOverP] > 0} - int{v[kQOverP] < 0});
  add(kQOverP, v[kCharge] * sin / v[kPt]);

  add(sigma_of(kTheta), v[sigma_of(kEta)] * sin);
  add(sigma_of(kEta), v[sigma_of(kTheta)] / sin);
  add(sigma_of(kPt), v[kPt] * std::abs(v[sigma_of(kQOverP)] / v[kQOverP]));
  add(sigma_of(kQOverP), std::abs(v[kQOverP]) * v[sigma_of(kPt)] / v[kPt]);
  add(sigma_of(value::kX), v[sigma_of(kD0)]);
  add(sigma_of(value::kY), v[sigma_of(kD0)]);
  add(sigma_of(value::kZ), v[sigma_of(kZ0)]);
}

ValueSet completed(ValueSet given) {
  TrackValues example;
  for (unsigned i = 0; i < kValuesAndSigmas; ++i) {
    if (given[i]) example[i] = 1;
  }
  example.complete();
  for (unsigned i = 0; i < kValuesAndSigmas; ++i) given[i] = !std::isnan(example[i]);
  return given;
}

Column listed_values_column(bool is_at_perigee) {
  return {is_at_perigee ? kListedAtPerigee : kListedAtInnerHit, ValueType::kFloat32, kValuesAndSigmas, {}};
}

void append_values(const TrackValues& values, Column& column) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  for (const double value : values)
    column.words.push_back(std::bit_cast<std::uint32_t>(static_cast<float>(std::clamp(value, -kLargest, kLargest))));
}

bool StoredValues::is_at_perigee() const {
  return listed_ != nullptr ? listed_->name == kListedAtPerigee : perigee_ != nullptr;
}

StoredValues::StoredValues(const Results& results, bool prefers_perigee) {
  const Table& tracks = results["tracks"];
  listed_ = column_of(tracks, kListedAtPerigee, kValuesAndSigmas);
  if (listed_ == nullptr) listed_ = column_of(tracks, kListedAtInnerHit, kValuesAndSigmas);
  perigee_ = prefers_perigee ? column_of(tracks, "perigee", 5) : nullptr;
  covariance_ = column_of(tracks, is_at_perigee() ? "perigee_covariance" : "inner_covariance", 15);
  beam_ = column_of(tracks, "perigee_beam", 2);
  flags_ = column_of(tracks, "flags", 1);
  state_ = column_of(tracks, "inner_state", 7);
  chi2_ = column_of(tracks, "chi2", 1);
  ndf_ = column_of(tracks, "ndf", 1);
  dedx_ = column_of(tracks, "dedx", 1);
  if (const Table* const in_chamber = find_named(results.tables, "tpc_tracks"))
    dedx_ = column_of(*in_chamber, "dedx", 1);
}

ValueSet StoredValues::given() const {
  using namespace value;
  ValueSet given;
  const auto add = [&](bool has, std::initializer_list<unsigned> names, bool has_sigmas) {
    for (const unsigned name : names) given[name] = has, given[sigma_of(name)] = has && has_sigmas;
  };
  const bool has_state = is_at_perigee() || state_ != nullptr, has_errors = covariance_ != nullptr;
  add(is_at_perigee(), {kD0, kZ0, kTheta, kQOverP}, has_errors);
  add(has_state, {kPhi}, has_errors);
  add(has_state, {kPt, kEta, value::kX, value::kY, value::kZ}, has_errors && !is_at_perigee());
  add(has_state, {kCharge}, false);
  add(chi2_ != nullptr, {kChi2}, false);
  add(ndf_ != nullptr, {kNdf}, false);
  add(dedx_ != nullptr, {kDedx}, false);
  return given;
}

TrackValues StoredValues::operator()(std::size_t row) const {
  using namespace value;
  TrackValues values;
  if (listed_ != nullptr) {
    std::ranges::copy(listed_->floats<kValuesAndSigmas>(row), values.begin());
    return values;
  }
  if (chi2_ != nullptr) values[kChi2] = chi2_->at<float>(row);
  if (ndf_ != nullptr) values[kNdf] = ndf_->at<std::int32_t>(row);
  if (dedx_ != nullptr && dedx_->at<float>(row) > 0) values[kDedx] = dedx_->at<float>(row);
  const auto sigma = [&](unsigned i) { return std::sqrt(covariance_->at<float>(row, i * (i + 3) / 2)); };
  if (is_at_perigee()) {
    if (flags_ != nullptr && (flags_->words[row] & kNoPerigee) != 0) return values;
    const auto perigee = perigee_->floats<5>(row);
    const auto beam = beam_ != nullptr ? beam_->floats<2>(row) : std::array<float, 2>{};
    add_kinematics(Kinematics::at_perigee(perigee, beam[0], beam[1]), values);
    std::ranges::copy(perigee, values.begin());
    for (unsigned i = 0; i < perigee.size() && covariance_ != nullptr; ++i) values[sigma_of(i)] = sigma(i);
  } else if (state_ != nullptr) {
    const auto [alpha, x, y, z, sin_phi, tan_lambda, q_over_pt] = state_->floats<7>(row);
    add_kinematics({alpha, x, y, z, sin_phi, tan_lambda, q_over_pt}, values);
    if (covariance_ != nullptr) {
      values[sigma_of(value::kX)] = values[sigma_of(value::kY)] = sigma(0);
      values[sigma_of(value::kZ)] = sigma(1);
      values[sigma_of(kPhi)] = sigma(2) / std::sqrt(1.0 - double{sin_phi} * sin_phi);
      values[sigma_of(kEta)] = sigma(3) / std::hypot(1.0, tan_lambda);
      values[sigma_of(kPt)] = sigma(4) * values[kPt] * values[kPt];
    }
  }
  values.complete();
  return values;
}

}  // namespace twintrack::io
