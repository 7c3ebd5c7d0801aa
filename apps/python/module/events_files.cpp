// Events files as arrays, through the command's own reader and writer.
#include <mutex>

#include "apps/python/module/bindings.hpp"
#include "apps/python/module/given_events.hpp"
#include "io/events/reader.hpp"
#include "io/events/writer.hpp"
#include "io/hdf5/layout.hpp"
#include "runtime/api/access.hpp"

namespace twintrack::python {
namespace {

/// The number of hits in a part of a file, which is enough to keep a GPU's streams busy.
constexpr std::uint64_t kHitsInPart = 1U << 22U;

/// A visitor that adds one member of all rows, as the array of its name.
template <class Row>
auto member_adder(nb::dict& arrays, const char* table, const std::vector<Row>& rows) {
  return [&arrays, table, &rows]<class T>(const char* name, T Row::* member, io::IfAbsent) {
    std::vector<io::Stored<T>> values(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) values[i] = rows[i].*member;
    arrays[fmt::format("{}/{}", table, name).c_str()] = numpy_array(std::move(values));
  };
}

/// Adds the offsets of a table whose rows are listed by event, and returns all rows.
template <class Row>
std::vector<Row> add_offsets(nb::dict& arrays, const char* table, const std::vector<std::vector<Row>>& by_event) {
  std::vector<Row> rows;
  std::vector<std::uint64_t> offsets(by_event.size() + 1);
  for (std::size_t e = 0; e < by_event.size(); ++e) {
    rows.insert(rows.end(), by_event[e].begin(), by_event[e].end());
    offsets[e + 1] = rows.size();
  }
  arrays[fmt::format("{}/offsets", table).c_str()] = numpy_array(std::move(offsets));
  return rows;
}

class StoredEvents {
 public:
  explicit StoredEvents(const std::filesystem::path& path) : reader(path.string()) {
    const io::hdf5::InputFile file(reader.path());
    datasets_ = file.datasets();
  }

  /// Reads the events first, ..., last - 1. Every range gives the same set of arrays, even an empty one.
  nb::dict read(std::size_t first, std::size_t last, bool with_truth) {
    check_range(first, last, reader.event_count());
    Events events;
    Truth truth;
    without_gil([&] {
      const std::scoped_lock lock(reading_);
      reader.read_events(first, last, events, with_truth ? &truth : nullptr);
    });

    nb::dict arrays;
    io::for_each_event_column(member_adder(arrays, "events", events.info));
    arrays["hits/offsets"] = numpy_array(std::move(events.offsets));
    io::for_each_hit_column([&](const char* name, auto member, io::IfAbsent if_absent) {
      const std::string dataset = fmt::format("hits/{}", name);
      if (if_absent != io::IfAbsent::kLeaveEmpty || has(dataset))
        arrays[dataset.c_str()] = numpy_array(std::move(events.*member));
    });
    if (has("vertices/offsets"))
      io::for_each_vertex_column(member_adder(arrays, "vertices", add_offsets(arrays, "vertices", events.vertices)));
    if (with_truth) add_truth(arrays, std::move(truth));
    return arrays;
  }

  io::EventsReader reader;

 private:
  bool has(const std::string& dataset) const { return std::ranges::binary_search(datasets_, dataset); }

  void add_truth(nb::dict& arrays, Truth truth) const {
    if (has("hits/particle_id")) arrays["hits/particle_id"] = numpy_array(std::move(truth.hit_particle));
    if (has("hits/weight")) arrays["hits/weight"] = numpy_array(std::move(truth.hit_weight));
    if (has("particles/offsets")) {
      arrays["particles/offsets"] = numpy_array(std::move(truth.particle_offsets));
      io::for_each_particle_column(member_adder(arrays, "particles", truth.particles));
    }
    if (!has("left_out_hits/offsets")) return;
    io::for_each_left_out_column(
        member_adder(arrays, "left_out_hits", add_offsets(arrays, "left_out_hits", truth.left_out)));
  }

  std::vector<std::string> datasets_;
  std::mutex reading_;
};

/// Writes an events file. `parts` yields at least one set of Arrays, all with the same names.
void write_events(const std::filesystem::path& path, const v1::Detector& detector, const nb::iterable& parts) {
  const io::Description& description = v1::Access::description(detector);
  io::check_outputs({path.string()}, description.table_files());
  std::optional<io::EventsWriter> writer;
  for (const nb::handle part : parts) {
    const auto arrays = nb::cast<Arrays>(part);
    without_gil([&] {
      const GivenEvents given(arrays, description.detector, path.string());
      if (!writer) {
        writer.emplace(path.string(), description,
                       io::TruthContents{arrays.contains("hits/particle_id"), arrays.contains("particles/offsets")});
      }
      for (std::size_t first = 0, last = 0; first < given.size(); first = last) {
        last = io::end_of_part(given.offsets(), first, kHitsInPart);
        const Events events = given.gather(first, last);
        writer->append(events, given.truth(first, events));
      }
    });
  }
  without_gil([&] { writer.value().commit(); });
}

/// For each table of an events file, its columns and whether a file must have them.
nb::dict event_columns() {
  nb::dict tables;
  const auto lister = [&](const char* table) {
    const nb::dict columns;
    tables[table] = columns;
    return [columns](const char* name, auto /*member*/, io::IfAbsent if_absent) {
      columns[name] = if_absent == io::IfAbsent::kRefuse;
    };
  };
  io::for_each_event_column(lister("events"));
  io::for_each_hit_column(lister("hits"));
  io::for_each_vertex_column(lister("vertices"));
  io::for_each_particle_column(lister("particles"));
  io::for_each_left_out_column(lister("left_out_hits"));
  return tables;
}

}  // namespace

void bind_events_files(nb::module_& module) {
  nb::class_<StoredEvents>(module, "EventsFile")
      .def(nb::init<const std::filesystem::path&>(), nb::call_guard<nb::gil_scoped_release>())
      .def("detector", [](const StoredEvents& self) { return v1::Access::detector(self.reader.description()); })
      .def("event_ids",
           [](const StoredEvents& self) {
             std::vector<std::int64_t> ids(self.reader.event_count());
             std::ranges::transform(self.reader.info(), ids.begin(), &EventInfo::id);
             return numpy_array(std::move(ids));
           })
      .def("end_of_part",
           [](const StoredEvents& self, std::size_t first) {
             check_range(first, first + 1, self.reader.event_count());
             return io::end_of_part(self.reader.hit_offsets(), first, kHitsInPart);
           })
      .def("read", &StoredEvents::read);
  module.def("write_events", &write_events);
  module.def("event_columns", &event_columns);
  module.def("guess_run_starts", [](const Array& values) {
    return numpy_array(without_gil([&] { return guess_run_starts({"", values}); }));
  });
  module.def("as_int64", [](const std::string& name, const Array& values) {
    return numpy_array(GivenColumn(name, values).converted<std::int64_t>(0, values.size()));
  });
}

}  // namespace twintrack::python
