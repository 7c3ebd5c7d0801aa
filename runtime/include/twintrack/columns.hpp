// twintrack's fast interface, which takes columns of hits and returns views of the output's columns. See library.md in
// the manual. It needs C++17. Units are mm, GeV, tesla, ns and radians.
#pragma once

#include <functional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "twintrack/twintrack.hpp"

#pragma GCC visibility push(default)

namespace twintrack::v1 {

/// A view of consecutive values that it does not own, like C++20's std::span.
template <class T>
class Span {
 public:
  Span() = default;
  Span(T* data, std::size_t size) : data_(data), size_(size) {}
  /// Views a vector, an array, a Buffer or any other span.
  template <class Values, class = std::enable_if_t<std::is_convertible_v<
                              std::remove_pointer_t<decltype(std::declval<Values&>().data())> (*)[], T (*)[]>>>
  Span(Values& values) : Span(values.data(), values.size()) {}

  T* data() const { return data_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }
  T& operator[](std::size_t i) const { return data_[i]; }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

/// Uninitialised memory that a tracker lends, from which its device takes hits with no copy on the host. The memory
/// returns to the tracker when the last copy of the Buffer is destroyed. A Buffer may outlive the tracker.
template <class T>
class Buffer : public Span<T> {
 public:
  Buffer() = default;

 private:
  friend class ColumnTracker;
  Buffer(std::shared_ptr<void> block, std::size_t size)
      : Span<T>(static_cast<T*>(block.get()), size), block_(std::move(block)) {}
  std::shared_ptr<void> block_;
};

/// The values that apply to a whole event: one triggered collision or one time frame.
struct EventHeader {
  std::size_t hit_count = 0;
  std::int64_t id = 0;           ///< names the event in messages
  std::optional<float> field{};  ///< magnetic field Bz; by default the detector's
  float beam_x = 0, beam_y = 0;
  std::uint32_t frame_count = 1;  ///< number of readout frames; must exceed the frame of every hit and vertex
  std::vector<GivenVertex> vertices{};
};

/// The hits of consecutive events, one event after another. The columns mean what they do in Event, and each has a
/// value for every hit or is empty. x, y, layer, and z or time are required; a chamber also requires sector. The output
/// names a hit by its position in its event, and that order also breaks every tie.
struct Hits {
  std::vector<EventHeader> events{};
  Span<const float> x{}, y{}, z{};
  Span<const std::uint16_t> layer{};
  Span<const std::uint32_t> frame{};
  Span<const float> width{};
  Span<const std::uint16_t> sector{};
  Span<const float> time{}, alpha{}, sigma_u{}, sigma_v{};
  /// Set it if the columns are in device memory, to that device's position in ColumnTracker::devices. All writes to the
  /// columns must have finished.
  std::optional<std::size_t> on_device{};
  Span<const float> deposit{};
};

/// An event that was not tracked.
struct Fault {
  enum class Kind { kBadInput, kMemory, kWork };

  std::size_t event = 0;  ///< position among the events of its Tables
  Kind kind = Kind::kBadInput;
  std::string cause{};
  std::optional<std::size_t> hit{};  ///< position in the event of the first bad hit
  std::size_t needs_bytes = 0;       ///< a memory limit below this is too small; 0 if memory was not the cause
};

/// A dataset of the tracks file, such as "tracks/chi2".
struct ColumnInfo {
  enum class Type { kUint32, kInt32, kFloat };

  std::string table{}, name{};
  Type type = Type::kUint32;
  std::size_t width = 1;       ///< number of values in each row
  const void* data = nullptr;  ///< a device address if ColumnOptions::keep_on_device is set
  std::size_t rows = 0;
};

/// The output tables for consecutive events. Copies are cheap. The views stay valid as long as any copy exists, even
/// after the tracker is destroyed.
class Tables {
 public:
  /// The number of events.
  std::size_t size() const;
  /// The events that were not tracked, in order. They have no rows in any table.
  const std::vector<Fault>& faults() const;
  /// The position in ColumnTracker::devices of the device that tracked these events.
  std::size_t device() const;

  /// Event e owns the rows offsets[e], ..., offsets[e + 1] - 1 of this table. The offsets are always in host memory.
  Span<const std::uint32_t> offsets(const std::string& table) const;
  /// Lists every column that the method gives, table by table.
  const std::vector<ColumnInfo>& columns() const;
  /// Returns the column with a name such as "tracks/chi2". Throws InputError if there is none, or if its values are not
  /// of type T.
  template <class T>
  Span<const T> column(const std::string& name) const {
    static_assert(std::is_same_v<T, float> || std::is_same_v<T, std::int32_t> || std::is_same_v<T, std::uint32_t>);
    using Type = ColumnInfo::Type;
    const ColumnInfo& info = find(name, std::is_same_v<T, float> ? Type::kFloat
                                        : std::is_signed_v<T>    ? Type::kInt32
                                                                 : Type::kUint32);
    return {static_cast<const T*>(info.data), info.rows * info.width};
  }

 private:
  friend struct Access;
  struct Impl;
  explicit Tables(std::shared_ptr<const Impl> impl);
  const ColumnInfo& find(const std::string& name, ColumnInfo::Type type) const;
  std::shared_ptr<const Impl> impl_;
};

/// A batch that has been submitted. The destructor waits for the batch, because it reads the caller's columns.
class Submission {
 public:
  Submission(Submission&&) noexcept;
  Submission& operator=(Submission&&) noexcept;
  ~Submission();

  /// Whether `get` would return at once.
  bool is_ready() const;
  /// Waits for the batch. Throws DeviceError if the device could do no work at all.
  Tables get() const;

 private:
  friend class ColumnTracker;
  struct Impl;
  explicit Submission(std::unique_ptr<Impl> impl);
  std::unique_ptr<Impl> impl_;
};

/// What each stage adds to the output, as a table "stages/NNN_name": nothing, a checksum for each event, or its rows.
enum class StageOutput { kNone, kChecksums, kRows };

/// A callback that is told of each allocation, transfer and stage, with its size and duration. It may be called from
/// several threads at once.
using Log = std::function<void(std::string_view action, std::string_view subject, std::size_t bytes, double seconds)>;

/// The options of `twintrack run` that Options lacks.
struct ColumnOptions : Options {
  bool lean = false;            ///< as --lean: keeps only the main columns of the tracks
  bool keep_on_device = false;  ///< leaves the columns of the tables in the device's memory
  StageOutput stages = StageOutput::kNone;
  bool unified_memory = false;                              ///< as --unified-memory
  std::optional<std::vector<std::string>> device_stages{};  ///< as --device-stages
  Log log{};                                                ///< as --verbose; logging waits for each kernel

  std::size_t cores = 0;  ///< CPU cores that this tracker may keep busy; 0 for all that the process may use
  /// This process's index among those on its node, and their number. The devices "auto", "gpu" and "all" divide the
  /// node's GPUs among these processes.
  std::size_t process_on_node = 0, processes_on_node = 1;
  std::size_t trackers_on_device = 1;  ///< trackers of all processes that share a device's default memory limit
};

/// A tracker's counters, named like the keys that `twintrack run --timing` writes.
struct Counters {
  struct Kernel {
    std::string stage{}, name{};
    double seconds = 0;
    std::uint64_t calls = 0;
  };

  std::uint64_t bytes_uploaded = 0, bytes_downloaded = 0, launches = 0, host_launches = 0, allocations = 0;
  std::uint64_t peak_memory_bytes = 0, host_bytes = 0, device_bytes = 0, unified_bytes = 0;
  std::vector<Kernel> kernels{};  ///< in order of first use; filled only while profiling
};

/// Runs one method, with several batches in flight on each device. Any thread may call any function at any time.
class ColumnTracker {
 public:
  using Sink = std::function<void(std::size_t first_event, const Tables& tables)>;

  /// `method` is "its", "tpc", "its-tpc", "gbts", "triplets" or "ckf".
  ColumnTracker(const Detector& detector, const std::string& method, const ColumnOptions& options = {});
  ColumnTracker(ColumnTracker&&) noexcept;
  ColumnTracker& operator=(ColumnTracker&&) noexcept;
  /// Finishes the batches that were submitted.
  ~ColumnTracker();

  /// Lends a buffer of `count` values for the device at that position in `devices`. Hits whose columns all lie in one
  /// device's buffers are tracked on that device.
  template <class T>
  Buffer<T> lend(std::size_t count, std::size_t device = 0) {
    return {lend_block(count, sizeof(T), device), count};
  }

  /// Starts one batch, and returns at once. The columns must not change until the batch is ready. Throws InputError if
  /// they do not suit the headers or the detector. A bad value fails only its own event: see Tables::faults.
  Submission submit(const Hits& hits);
  /// Tracks any number of events, cut into batches that keep the devices busy. Calls `sink` for each batch in order, at
  /// least once, on the calling thread.
  void run(const Hits& hits, const Sink& sink);

  /// Returns where `run` would cut these events: the first event of each batch, and then the number of events.
  std::vector<std::size_t> cut_into_batches(const std::vector<EventHeader>& events) const;
  /// The number of hits in a batch that suits the devices.
  std::size_t batch_hits() const;
  /// How many batches run at once, on all devices together.
  std::size_t streams() const;
  /// The devices that this tracker runs on.
  std::vector<Device> devices() const;
  /// OpenMP's number for one of `devices`, as omp_target_alloc takes it; -1 for the reference, which uses host memory.
  int openmp_device(std::size_t device = 0) const;
  /// Every setting in force, as the text of a settings file.
  std::string settings() const;

  /// Changes ColumnOptions::stages. This function and the next two first wait for the batches that were submitted, and
  /// hold up new ones meanwhile.
  void set_stage_output(StageOutput stages);
  /// While profiling is on, one batch runs at a time on each device, and every kernel is timed.
  void set_profiling(bool on);
  /// Returns the counters and resets them.
  Counters take_counters();

 private:
  friend struct Access;
  struct Impl;
  explicit ColumnTracker(std::unique_ptr<Impl> impl);
  std::shared_ptr<void> lend_block(std::size_t count, std::size_t value_bytes, std::size_t device);
  std::unique_ptr<Impl> impl_;
};

}  // namespace twintrack::v1

#pragma GCC visibility pop
