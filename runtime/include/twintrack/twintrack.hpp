// twintrack's public interface, which takes events in memory and returns their tracks. See library.md in the manual. It
// needs C++17. Units are mm, GeV, tesla, ns and radians.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#pragma GCC visibility push(default)

namespace twintrack::v1 {

/// The version of the loaded library, such as "0.2.0".
std::string version();

/// The base of the three errors below. A message names the place and the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A bad detector, method, option, event or file.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The device is absent or unusable, or has too little memory for any work.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// Output was asked of an event that was not tracked.
class OmittedEventError : public Error {
 public:
  using Error::Error;
};

/// A checked description of a detector, with its defaults for each method. Copies are cheap.
class Detector {
 public:
  /// Loads the built-in detector of this name, or else the TOML file at this path.
  static Detector load(const std::string& name_or_path);
  static Detector from_toml(const std::string& text);
  static std::vector<std::string> builtin_names();

  std::string name() const;

 private:
  friend struct Access;
  struct Impl;
  explicit Detector(std::shared_ptr<const Impl> impl);
  std::shared_ptr<const Impl> impl_;
};

/// A primary vertex that the caller knows before tracking.
struct GivenVertex {
  float x = 0, y = 0, z = 0;
  float sigma_x = 0.02F, sigma_y = 0.02F, sigma_z = 0.02F;
  std::uint32_t frame = 0;  ///< readout frame on layer 1
};

/// One triggered collision or one time frame. Each column has a value for every hit, or is empty. The hits may come in
/// any order. "Chamber" means a time projection chamber.
struct Event {
  std::vector<float> x{}, y{}, z{};     ///< global position; a cluster with a `time` needs no z (0 beside silicon hits)
  std::vector<std::uint64_t> hit_id{};  ///< unique in the event; if empty, 0, 1, 2, ...
  std::vector<std::uint16_t> layer{};   ///< silicon layer or pad row, from 0; if empty, found from the position
  std::vector<std::uint32_t> frame{};   ///< readout frame on the hit's layer; if empty, 0
  std::vector<float> width{};           ///< cluster width along the layer's v axis; 0 if unknown
  std::vector<std::uint16_t> sector{};  ///< chamber sector; if empty, found from the position
  std::vector<float>
      time{};  ///< arrival time at a chamber's pads in continuous readout; 0 for silicon hits; needs `sector`
  std::vector<float> alpha{};               ///< azimuth of the normal of a barrel hit's sensor; if empty, radial
  std::vector<float> sigma_u{}, sigma_v{};  ///< the hit's own errors; 0 takes those of its layer

  std::optional<std::int64_t> id{};  ///< unique in a call of Tracker::run; by default the event's position there
  std::optional<float> field{};      ///< magnetic field Bz; by default the detector's
  float beam_x = 0, beam_y = 0;
  std::optional<std::uint32_t> frame_count{};  ///< readout frames; by default the last of a hit or vertex, plus 1
  std::vector<GivenVertex> vertices{};

  std::vector<float> deposit{};  ///< ionisation of a chamber's cluster in keV; 0 if unknown
};

/// Reads an events file, without its truth.
class EventsFile {
 public:
  explicit EventsFile(const std::string& path);
  EventsFile(EventsFile&&) noexcept;
  EventsFile& operator=(EventsFile&&) noexcept;
  ~EventsFile();

  Detector detector() const;
  /// The number of events.
  std::size_t size() const;
  Event read(std::size_t position);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

/// A track's parameters at one point, in local axes that are rotated by `alpha` about the z axis.
struct State {
  float alpha = 0, x = 0, y = 0, z = 0, sin_phi = 0, tan_lambda = 0;
  float q_over_pt = 0;  ///< 0 without a field
  /// The lower triangle, row by row, of the covariance of y, z, sin_phi, tan_lambda and q_over_pt. The method
  /// `triplets` gives none by default.
  std::optional<std::array<float, 15>> covariance{};

  /// The transverse momentum, which is infinite without a field.
  float pt() const;
  float eta() const;
  /// The momentum's global azimuth, from -pi to pi.
  float phi() const;
  /// Returns +1 or -1, or 0 without a field.
  int charge() const;
  std::array<float, 3> global_position() const;
};

/// A track at its closest approach to the beam line, in the parameters of ACTS.
struct Perigee {
  float d0 = 0;  ///< the point lies at (-d0 sin(phi), d0 cos(phi), z0) from the beam
  float z0 = 0, phi = 0, theta = 0;
  float q_over_p = 0;                  ///< 0 without a field
  std::array<float, 15> covariance{};  ///< lower triangle, row by row, for d0, z0, phi, theta and q_over_p
  float beam_x = 0, beam_y = 0;        ///< the event's beam position

  /// The transverse momentum, which is infinite without a field.
  float pt() const;
  float eta() const;
  /// Returns +1 or -1, or 0 without a field.
  int charge() const;
  std::array<float, 3> global_position() const;
};

struct Track {
  std::vector<std::uint64_t> hit_ids{};  ///< from the inside out
  State inner{};                         ///< on arriving at the first hit
  std::optional<State> outer{};          ///< on leaving the last hit; the method `triplets` has none
  float chi2 = 0;
  std::int32_t ndf = 0;
  std::uint32_t frame = 0;              ///< readout frame of the innermost hit
  std::optional<std::size_t> vertex{};  ///< position in Result::vertices
  std::optional<Perigee> perigee{};     ///< absent if the track could not be followed to the beam
  bool fit_failed = false;              ///< its states are then rough estimates, and chi2 and ndf are 0
  bool has_outliers = false;            ///< some of its hits are not in the fit
  bool search_capped = false;           ///< the search of ckf stopped at its limit on branches or hits
  std::optional<float> dedx{};          ///< truncated mean of its clusters' deposits per mm of path
  std::optional<float> mass{};          ///< mass that a chamber's fit assumed; chosen from dedx if that is known
};

struct Vertex {
  float x = 0, y = 0, z = 0;
  std::array<float, 6> covariance{};  ///< xx, xy, yy, xz, yz, zz
  std::uint32_t contributors = 0;
  std::uint32_t frame = 0;  ///< readout frame on layer 1
};

/// A neutral particle that has decayed or converted into two tracks of opposite charge (a V0).
struct Decay {
  std::size_t positive_track = 0, negative_track = 0;  ///< positions in Result::tracks
  std::optional<std::size_t> vertex{};                 ///< position in Result::vertices of the vertex it points to
  std::int32_t pdg = 0;                                ///< PDG code of the likeliest parent: 310, 3122, -3122 or 22
  float mass = 0, sigma_mass = 0;                      ///< invariant mass under that hypothesis, and its error
  float x = 0, y = 0, z = 0;
  std::array<float, 6> covariance{};                                          ///< xx, xy, yy, xz, yz, zz
  float px = 0, py = 0, pz = 0;                                               ///< the parent's momentum
  float mass_k0s = 0, mass_lambda = 0, mass_antilambda = 0, mass_photon = 0;  ///< invariant mass under each hypothesis
  float chi2 = 0;           ///< chi2 of the two tracks against their common point
  float pointing_chi2 = 0;  ///< chi2 of the parent against the beam line and its vertex
};

/// One event's rows of a dataset of the tracks file. A double holds each stored integer and float exactly.
struct Column {
  std::size_t width = 1;  ///< number of values in each row
  std::vector<double> values{};
};

/// Why an event was not tracked.
struct Omission {
  std::string cause{};
  std::size_t needs_bytes = 0;  ///< a memory limit below this is too small; 0 if memory was not the cause
};

/// The output for one event. It never changes, outlives its tracker, and is cheap to copy.
class Result {
 public:
  std::int64_t event_id() const;
  /// Says why the event was not tracked. If set, `tracks`, `vertices`, `decays` and `column` throw OmittedEventError.
  std::optional<Omission> omission() const;

  /// The event's tracks. A temporary Result returns a copy, so a loop over `tracker.run(event).tracks()` is safe.
  const std::vector<Track>& tracks() const&;
  std::vector<Track> tracks() const&&;
  /// The primary vertices; empty if the method finds none.
  const std::vector<Vertex>& vertices() const&;
  std::vector<Vertex> vertices() const&&;
  /// The decays of neutral particles, which only the method its-tpc finds.
  const std::vector<Decay>& decays() const&;
  std::vector<Decay> decays() const&&;

  /// Lists every column that the method gives, named as in the tracks file: "tracks/score", "tpc_tracks/time", ...
  std::vector<std::string> column_names() const;
  Column column(const std::string& name) const;

 private:
  friend struct Access;
  struct Impl;
  explicit Result(std::shared_ptr<const Impl> impl);
  std::shared_ptr<const Impl> impl_;
};

enum class Backend {
  kAuto,       ///< offload if it was built or a device is named, and else the reference
  kReference,  ///< serial, on one CPU core for each stream
  kOffload,    ///< OpenMP offload
};

struct Device {
  Backend backend = Backend::kReference;
  std::string id{};  ///< the value of Options::device that selects this device
  std::string name{};
  bool is_gpu = false;
  std::size_t memory_bytes = 0;  ///< 0 if unknown
};

/// Lists the reference and, if offload was built, each visible GPU and the host device.
std::vector<Device> list_devices();

/// The options of `twintrack run`. Only the first two change the output.
struct Options {
  std::string settings_file{};          ///< as --config
  std::vector<std::string> settings{};  ///< each as --set, such as "passes.0.min_pt=0.2"
  Backend backend = Backend::kAuto;
  std::string device = "auto";   ///< "auto", "gpu", "host", a GPU's number, a list such as "0,1", or "all"
  std::size_t batch_events = 0;  ///< events in a batch. For this and the next two, 0 is the device's default
  std::size_t streams = 0;       ///< batches in flight on each device, up to 64
  std::size_t memory_limit = 0;  ///< bytes of working memory on each device
};

/// Runs one method. It keeps its devices, threads and memory from call to call, also after an InputError.
class Tracker {
 public:
  /// `method` is "its", "tpc", "its-tpc", "gbts", "triplets" or "ckf".
  Tracker(const Detector& detector, const std::string& method, const Options& options = {});
  Tracker(Tracker&&) noexcept;
  Tracker& operator=(Tracker&&) noexcept;
  ~Tracker();

  /// Checks all events, and returns a result for each, in their order. The events that have hits must agree on which of
  /// z, time, width, alpha, sigma_u and sigma_v they have. A GPU needs many events in a call, and reaches its full rate
  /// only through twintrack/columns.hpp. Several threads may call it at once.
  std::vector<Result> run(const std::vector<Event>& events);
  Result run(const Event& event);

  /// The devices that this tracker runs on.
  std::vector<Device> devices() const;
  /// Every setting in force, as the text of a settings file.
  std::string settings() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace twintrack::v1

#pragma GCC visibility pop

// The library's own sources skip this directive, because their internal types have the same names.
#ifndef TWINTRACK_USES_INTERNALS
namespace twintrack {
using namespace v1;
}
#endif
