// ColumnTracker for arrays of any type. Each batch is prepared by a thread of its own while others are on the device.
#include <algorithm>
#include <any>
#include <atomic>

#include "apps/python/module/bindings.hpp"
#include "apps/python/module/given_events.hpp"
#include "runtime/api/access.hpp"
#include "runtime/api/events.hpp"
#include "runtime/api/hits.hpp"
#include "runtime/files/workers.hpp"
#include "shared/core/stopwatch.hpp"

namespace twintrack::python {
namespace {

/// One batch's hits as the library takes them.
class StagedHits {
 public:
  StagedHits(const GivenEvents& given, std::size_t first, std::size_t last, v1::ColumnTracker& tracker,
             std::size_t device, bool has_chamber)
      : given_(given), tracker_(tracker), device_(device), from_(given.offsets()[first]), to_(given.offsets()[last]) {
    stage("hit_id", ids, false);
    if (!given.hit_column("layer") || (has_chamber && !given.hit_column("sector")) || !ids_rise(first, last)) {
      gathered_ = given.gather(first, last);
      hits = api::public_hits(view_of(gathered_));
      ids = gathered_.hit_id;
      return;
    }
    // The library would copy the hits once more unless all columns lie in its buffers.
    bool converts = false;
    for_each_column(
        [&]<class T>(const char* name, const v1::Span<const T>&) {
          const GivenColumn* const column = given.hit_column(name);
          converts = converts || (column != nullptr && column->as<T>() == nullptr);
        },
        hits);
    for_each_column([&](const char* name, auto& values) { stage(name, values, converts); }, hits);
    hits.events = given.headers(first, last);
    if (!given.has_frame_counts() && !hits.frame.empty()) count_frames();
  }

  v1::Hits hits;
  v1::Span<const std::uint64_t> ids;  ///< empty if a hit's ID is its position in its event

 private:
  template <class T>
  void stage(const char* name, v1::Span<const T>& values, bool must_copy) {
    const GivenColumn* const column = given_.hit_column(name);
    if (column == nullptr || from_ == to_) return;
    if (const T* const own = column->as<T>(); own != nullptr && !must_copy) {
      values = {own + from_, to_ - from_};
      return;
    }
    const v1::Buffer<T> buffer = tracker_.lend<T>(to_ - from_, device_);
    column->convert(from_, to_, buffer.data());
    values = buffer;
    buffers_.emplace_back(buffer);
  }

  bool ids_rise(std::size_t first, std::size_t last) const {
    unsigned falls = 0;
    for (std::size_t e = first; e < last && !ids.empty(); ++e) {
      const std::size_t end = given_.offsets()[e + 1] - from_;
      for (std::size_t i = given_.offsets()[e] - from_ + 1; i < end; ++i) falls |= unsigned{ids[i] <= ids[i - 1]};
    }
    return falls == 0;
  }

  void count_frames() {
    const std::uint32_t* frames = hits.frame.data();
    for (v1::EventHeader& event : hits.events) {
      std::uint32_t last = event.frame_count - 1;
      for (std::size_t i = 0; i < event.hit_count; ++i) last = std::max(last, frames[i]);
      event.frame_count = std::min(last, kMaxFrames - 1) + 1;
      frames += event.hit_count;
    }
  }

  const GivenEvents& given_;
  v1::ColumnTracker& tracker_;
  std::size_t device_;
  std::size_t from_, to_;  ///< the batch's rows of the given hits
  std::vector<std::any> buffers_;
  Events gathered_;
};

/// The output for consecutive events.
struct OutputBatch {
  v1::Tables tables;
  std::optional<v1::Buffer<std::uint64_t>> hit_ids{};  ///< the hit's ID for each row of "track_hits"

  /// Views of every dataset, which keep this batch alive.
  nb::dict arrays() const {
    const nb::object self = nb::find(this);
    nb::dict all;
    for (const v1::ColumnInfo& column : tables.columns()) {
      const std::string offsets = fmt::format("{}/offsets", column.table);
      if (!all.contains(offsets.c_str())) {
        all[offsets.c_str()] =
            numpy_view(tables.offsets(column.table).data(), nb::dtype<std::uint32_t>(), tables.size() + 1, 1, self);
      }
      all[fmt::format("{}/{}", column.table, column.name).c_str()] =
          numpy_view(column.data, dtype_of(static_cast<ValueType>(column.type)), column.rows, column.width, self);
    }
    if (hit_ids)
      all["track_hits/hit_id"] = numpy_view(hit_ids->data(), nb::dtype<std::uint64_t>(), hit_ids->size(), 1, self);
    return all;
  }

  /// Lists the events that were left out, each with its position in the batch, the cause and the bytes that it needs.
  std::vector<std::tuple<std::size_t, std::string, std::size_t>> omissions() const {
    std::vector<std::tuple<std::size_t, std::string, std::size_t>> all;
    all.reserve(tables.faults().size());
    for (const v1::Fault& fault : tables.faults()) all.emplace_back(fault.event, fault.cause, fault.needs_bytes);
    return all;
  }
};

/// Lets Ctrl-C end a long call. It takes the GIL only now and then, as another thread may be holding it.
class InterruptCheck {
 public:
  void operator()() {
    constexpr double kInterval = 0.2;  // [s]
    if (since_last_.seconds() < kInterval) return;
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    since_last_ = {};
  }

 private:
  Stopwatch since_last_;
};

class ArrayTracker {
 public:
  ArrayTracker(const v1::Detector& detector, const std::string& method, const v1::ColumnOptions& options)
      : library(detector, method, options),
        detector_(v1::Access::description(detector).detector),
        is_lean_(options.lean),
        devices_(library.devices().size()),
        workers_(library.streams() + library.streams() / 2 + 1) {
  }  // as many batches as ColumnTracker::run has in flight

  /// Tracks all events. Returns nothing if the offsets were wrongly guessed from the column "hits/event".
  std::optional<std::vector<OutputBatch>> run(const Arrays& arrays) {
    const GivenEvents given(arrays, detector_, std::string(api::kRunOrigin));
    const std::vector<std::size_t> cuts = library.cut_into_batches(given.headers(0, given.size()));
    Pending pending;
    pending.batches.reserve(cuts.size() - 1);
    for (std::size_t b = 0; b + 1 < cuts.size(); ++b) {
      pending.batches.push_back(workers_.start([&, b]() -> std::optional<OutputBatch> {
        if (pending.is_given_up || !given.are_grouped(cuts[b], cuts[b + 1])) return std::nullopt;
        return track(given, cuts[b], cuts[b + 1], b % devices_);
      }));
    }
    std::vector<OutputBatch> batches;
    batches.reserve(pending.batches.size());
    InterruptCheck check_interrupt;
    for (auto& next : pending.batches) {
      std::optional<OutputBatch> batch = next.get();
      if (!batch) return std::nullopt;
      batches.push_back(std::move(*batch));
      check_interrupt();
    }
    return batches;
  }

  v1::ColumnTracker library;

 private:
  /// The batches of one call. As they read the caller's arrays, the call must not end before those that have begun.
  struct Pending {
    ~Pending() {
      is_given_up = true;
      for (const auto& batch : batches) {
        if (batch.valid()) batch.wait();
      }
    }

    std::vector<std::future<std::optional<OutputBatch>>> batches;
    std::atomic<bool> is_given_up = false;
  };

  OutputBatch track(const GivenEvents& given, std::size_t first, std::size_t last, std::size_t device) {
    const StagedHits staged(given, first, last, library, device, detector_.chamber.exists());
    OutputBatch batch{library.submit(staged.hits).get()};
    const auto first_hit = [&](std::size_t event) { return given.offsets()[first + event] - given.offsets()[first]; };
    for (const v1::Fault& fault : batch.tables.faults()) {
      if (fault.kind != v1::Fault::Kind::kBadInput) continue;
      const std::size_t hit = fault.hit.value_or(0);
      const std::string place =
          fault.hit ? fmt::format(", hit_id {}", staged.ids.empty() ? hit : staged.ids[first_hit(fault.event) + hit])
                    : "";
      io::refuse("{}: event {}{}: {}", api::kRunOrigin, staged.hits.events[fault.event].id, place, fault.cause);
    }
    if (is_lean_ || !given.hit_column("hit_id")) return batch;

    // The IDs are looked up now, as the caller may change its arrays after the call.
    const auto offsets = batch.tables.offsets("track_hits");
    const auto hit_index = batch.tables.column<std::uint32_t>("track_hits/hit_index");
    std::uint64_t* const ids = batch.hit_ids.emplace(library.lend<std::uint64_t>(hit_index.size(), device)).data();
    for (std::size_t e = 0; e < last - first; ++e) {
      const std::uint64_t* const own = staged.ids.data() + first_hit(e);
      for (std::size_t row = offsets[e]; row < offsets[e + 1]; ++row) ids[row] = own[hit_index[row]];
    }
    return batch;
  }

  Detector detector_;
  bool is_lean_;
  std::size_t devices_;
  files::Workers workers_;  ///< the last member, so that its threads end before the others are destroyed
};

using DeviceRow = std::tuple<const char*, std::string, std::string, bool, std::size_t>;

std::vector<DeviceRow> rows_of(const std::vector<v1::Device>& devices) {
  std::vector<DeviceRow> rows;
  rows.reserve(devices.size());
  for (const v1::Device& device : devices) {
    rows.emplace_back(device.backend == v1::Backend::kReference ? "reference" : "offload", device.id, device.name,
                      device.is_gpu, device.memory_bytes);
  }
  return rows;
}

}  // namespace

void bind_tracker(nb::module_& module) {
  nb::enum_<v1::Backend>(module, "Backend")
      .value("auto", v1::Backend::kAuto)
      .value("reference", v1::Backend::kReference)
      .value("offload", v1::Backend::kOffload);
  module.def("list_devices", [] { return rows_of(without_gil(v1::list_devices)); });

  nb::class_<OutputBatch>(module, "Batch")
      .def("__len__", [](const OutputBatch& batch) { return batch.tables.size(); })
      .def("arrays", &OutputBatch::arrays)
      .def("omissions", &OutputBatch::omissions);

  nb::class_<ArrayTracker>(module, "Tracker")
      .def("__init__",
           [](ArrayTracker* self, const v1::Detector& detector, const std::string& method, const std::string& config,
              const std::vector<std::string>& settings, v1::Backend backend, const std::string& device,
              std::size_t batch, std::size_t streams, std::size_t memory_limit, bool lean, bool unified_memory,
              std::size_t cores, std::size_t trackers_on_device) {
             v1::ColumnOptions options{{config, settings, backend, device, batch, streams, memory_limit}, lean};
             options.unified_memory = unified_memory;
             options.cores = cores;
             options.trackers_on_device = trackers_on_device;
             without_gil([&] { return new (self) ArrayTracker(detector, method, options); });
           })
      .def("run",
           [](ArrayTracker& self, const Arrays& arrays) { return without_gil([&] { return self.run(arrays); }); })
      .def("devices", [](const ArrayTracker& self) { return rows_of(self.library.devices()); })
      .def("settings", [](const ArrayTracker& self) { return self.library.settings(); });
}

}  // namespace twintrack::python
