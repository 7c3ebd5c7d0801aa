// twintrack's public interface: events in memory in, tracks out. library.md in the manual describes it.
// It needs C++17. Units are mm, GeV, tesla, ns and radians.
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

/// Of the library that is loaded, such as "0.2.0".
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
  /// Takes a built-in name, or else the path of a TOML file.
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

/// A primary vertex that is known already.
struct GivenVertex {
  float x = 0, y = 0, z = 0;
  float sigma_x = 0.02F, sigma_y = 0.02F, sigma_z = 0.02F;
  std::uint32_t frame = 0;  ///< readout frame on layer 1
};

/// One triggered collision or one time frame. Each column has a value for every hit, in any order, or is empty.
struct Event {
  std::vector<float> x{}, y{}, z{};     ///< global position; a cluster with a `time` has no z, or 0 beside silicon
  std::vector<std::uint64_t> hit_id{};  ///< unique in the event; if empty, 0, 1, 2, ...
  std::vector<std::uint16_t> layer{};   ///< or a chamber's pad row, from 0; if empty, found from the position
  std::vector<std::uint32_t> frame{};   ///< readout frame on the hit's layer; if empty, 0
  std::vector<float> width{};           ///< of the cluster along the layer's v; 0 if unknown
  std::vector<std::uint16_t> sector{};  ///< of a chamber; if empty, found from the position
  std::vector<float>
      time{};  ///< of arrival at a chamber's pads in continuous readout, and 0 on silicon; needs `sector`
  std::vector<float> alpha{};               ///< azimuth of the normal of a barrel hit's sensor; if empty, radial
  std::vector<float> sigma_u{}, sigma_v{};  ///< the hit's own errors; 0 for its layer's

  std::optional<std::int64_t> id{};  ///< unique in a call of Tracker::run; by default the event's position there
  std::optional<float> field{};      ///< Bz; by default the detector's
  float beam_x = 0, beam_y = 0;
  std::optional<std::uint32_t> frame_count{};  ///< by default the last frame of a hit or vertex, plus 1
  std::vector<GivenVertex> vertices{};

  std::vector<float> deposit{};  ///< a further column: the ionisation of a chamber's cluster in keV; 0 if unknown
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

/// A track's parameters at one point, in a frame that is turned by `alpha` about the z axis.
struct State {
  float alpha = 0, x = 0, y = 0, z = 0, sin_phi = 0, tan_lambda = 0;
  float q_over_pt = 0;  ///< 0 without a field
  /// Lower triangle, row by row, of y, z, sin_phi, tan_lambda and q_over_pt. The method `triplets` has none by default.
  std::optional<std::array<float, 15>> covariance{};

  /// Infinite without a field.
  float pt() const;
  float eta() const;
  /// The momentum's global azimuth, from -pi to pi.
  float phi() const;
  /// +1 or -1, and 0 without a field.
  int charge() const;
  std::array<float, 3> global_position() const;
};

/// A track at its closest approach to the beam line, in the parameters of ACTS.
struct Perigee {
  float d0 = 0;  ///< the point lies at (-d0 sin(phi), d0 cos(phi), z0) from the beam
  float z0 = 0, phi = 0, theta = 0;
  float q_over_p = 0;                  ///< 0 without a field
  std::array<float, 15> covariance{};  ///< lower triangle, row by row, of these five
  float beam_x = 0, beam_y = 0;        ///< the event's

  /// Infinite without a field.
  float pt() const;
  float eta() const;
  /// +1 or -1, and 0 without a field.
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
  std::optional<float> mass{};          ///< that a chamber's fit assumed, which dedx suggests where it is known
};

struct Vertex {
  float x = 0, y = 0, z = 0;
  std::array<float, 6> covariance{};  ///< xx, xy, yy, xz, yz, zz
  std::uint32_t contributors = 0;
  std::uint32_t frame = 0;  ///< readout frame on layer 1
};

/// A neutral particle that has turned into two tracks.
struct Decay {
  std::size_t positive_track = 0, negative_track = 0;  ///< positions in Result::tracks
  std::optional<std::size_t> vertex{};                 ///< the one in Result::vertices that it points to
  std::int32_t pdg = 0;                                ///< of the likeliest parent: 310, 3122, -3122 or 22
  float mass = 0, sigma_mass = 0;                      ///< with that parent's daughters
  float x = 0, y = 0, z = 0;
  std::array<float, 6> covariance{};                                          ///< xx, xy, yy, xz, yz, zz
  float px = 0, py = 0, pz = 0;                                               ///< of the parent
  float mass_k0s = 0, mass_lambda = 0, mass_antilambda = 0, mass_photon = 0;  ///< with the daughters of each
  float chi2 = 0;           ///< of the tracks against their common point
  float pointing_chi2 = 0;  ///< of the parent against the beam line and its vertex
};

/// One event's rows of a dataset of the tracks file. A double holds each stored integer and float exactly.
struct Column {
  std::size_t width = 1;  ///< consecutive values in a row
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
  /// If this is set, `tracks`, `vertices`, `decays` and `column` throw OmittedEventError.
  std::optional<Omission> omission() const;

  /// A temporary gives a copy, so that a loop over `tracker.run(event).tracks()` is safe.
  const std::vector<Track>& tracks() const&;
  std::vector<Track> tracks() const&&;
  /// Empty for a method that finds none.
  const std::vector<Vertex>& vertices() const&;
  std::vector<Vertex> vertices() const&&;
  /// Empty for all methods but its-tpc.
  const std::vector<Decay>& decays() const&;
  std::vector<Decay> decays() const&&;

  /// All that the method gives, named as in the tracks file: "tracks/score", "tpc_tracks/time", ...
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
  std::string id{};  ///< selects it as Options::device
  std::string name{};
  bool is_gpu = false;
  std::size_t memory_bytes = 0;  ///< 0 if unknown
};

/// The reference and, if offload was built, each visible GPU and the host device.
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

  /// Checks all events, and gives a result for each, in their order. Those with hits must agree on which of z, time,
  /// width, alpha, sigma_u and sigma_v they have. A GPU needs many events in a call, and reaches its full
  /// rate only through twintrack/columns.hpp. Several threads may call it at once.
  std::vector<Result> run(const std::vector<Event>& events);
  Result run(const Event& event);

  /// Those that it runs on.
  std::vector<Device> devices() const;
  /// Every setting in force, as the text of a settings file.
  std::string settings() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace twintrack::v1

#pragma GCC visibility pop

// twintrack's own sources have other types of the same names.
#ifndef TWINTRACK_USES_INTERNALS
namespace twintrack {
using namespace v1;
}
#endif
