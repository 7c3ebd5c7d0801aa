// Tracks files as arrays, through the command's own reader and writer, and the kinematics that `export` gives.
#include <mutex>

#include "apps/python/module/bindings.hpp"
#include "io/base/pending_file.hpp"
#include "io/hdf5/chunk_index.hpp"
#include "io/tracks/kinematics.hpp"
#include "io/tracks/reader.hpp"
#include "io/tracks/writer.hpp"

namespace twintrack::python {
namespace {

class StoredTracks {
 public:
  explicit StoredTracks(const std::filesystem::path& path)
      : reader(path.string()), missing_events(reader.missing_events()) {
    if (const std::string gap = reader.incompleteness(); !gap.empty() && missing_events.empty()) io::refuse("{}", gap);
    for (const char* name : {"build", "backend", "device", "detector", "settings"}) {
      if (std::string text = reader.provenance(name); !text.empty()) provenance[name] = std::move(text);
    }
  }

  nb::dict read(std::size_t first, std::size_t last) {
    check_range(first, last, reader.event_ids().size());
    io::TracksPart part = without_gil([&] {
      const std::scoped_lock lock(reading_);
      return reader.read(first, last);
    });
    nb::dict arrays;
    arrays["events/id"] = numpy_array(std::move(part.event_ids));
    for (Table& table : part.results.tables) {
      arrays[fmt::format("{}/offsets", table.name).c_str()] = numpy_array(std::move(table.offsets));
      for (Column& column : table.columns) {
        arrays[fmt::format("{}/{}", table.name, column.name).c_str()] =
            numpy_array(std::move(column.words), column.width, dtype_of(column.type));
      }
    }
    if (!reader.is_lean()) arrays["track_hits/hit_id"] = numpy_array(std::move(part.hit_ids));
    return arrays;
  }

  io::TracksReader reader;
  std::vector<std::int64_t> missing_events;
  io::Provenance provenance;  ///< the entries that stay true of any selection of its events

 private:
  std::mutex reading_;
};

/// Presents arrays such as `read` gives in the form that the tracks writer takes.
struct PartOfArrays {
  explicit PartOfArrays(const Arrays& arrays) {
    const Array& ids = arrays.at("events/id");
    shape.events = ids.size();
    values.event_ids = static_cast<const std::int64_t*>(ids.data());
    schema.has_hit_ids = arrays.contains("track_hits/hit_id");
    if (schema.has_hit_ids) values.hit_ids = static_cast<const std::uint64_t*>(arrays.at("track_hits/hit_id").data());
    for (const auto& [dataset, array] : arrays) {
      const std::size_t slash = dataset.find('/');
      const std::string table = dataset.substr(0, slash), name = dataset.substr(slash + 1);
      if (table == "events" || name == "offsets" || dataset == "track_hits/hit_id") continue;
      if (schema.tables.empty() || schema.tables.back().name != table) {
        schema.tables.push_back({table, {}, {}});
        shape.table_rows.push_back(array.shape(0));
        values.offsets.push_back(static_cast<const std::uint32_t*>(arrays.at(table + "/offsets").data()));
      }
      const ValueType type = array.dtype() == nb::dtype<float>()          ? ValueType::kFloat32
                             : array.dtype() == nb::dtype<std::int32_t>() ? ValueType::kInt32
                                                                          : ValueType::kUint32;
      schema.tables.back().columns.push_back(
          {name, type, static_cast<std::uint32_t>(array.ndim() == 2 ? array.shape(1) : 1), {}});
      values.columns.push_back(array.data());
    }
  }

  io::TracksSchema schema;
  io::PartShape shape;
  io::PartValues values;
};

/// Writes a tracks file. `parts` yields at least one set of Arrays, all with the same names.
void write_tracks(const std::filesystem::path& path, const std::string& method, const io::Provenance& provenance,
                  const nb::iterable& parts) {
  constexpr std::uint64_t kChunkBytes = 1U << 14U;  // the number of rows is not known yet, and may be small
  io::PendingFile pending(path.string());
  const io::RandomFile file(pending.temporary_path(), path.string());
  std::optional<io::TracksLayout> placed, written;
  for (const nb::handle given : parts) {
    const auto arrays = nb::cast<Arrays>(given);
    without_gil([&] {
      PartOfArrays part(arrays);
      part.schema.chunk_bytes = kChunkBytes;
      if (!placed) written = placed.emplace(part.schema, io::hdf5::kFrontBytes);
      placed->place(part.shape).write(file, part.values);
      if (!written->recover(file, false)) io::refuse("{} lacks what was just written to it", path.string());
    });
  }
  without_gil([&] {
    written.value().finish(file, method, provenance);
    pending.commit();
  });
}

template <std::size_t kWidth>
using FloatRows = nb::ndarray<const float, nb::shape<-1, kWidth>, nb::c_contig, nb::device::cpu>;

/// A row of pt, eta, phi, q, x, y and z for each of `count` states.
template <class StateAt>
nb::object kinematics(std::size_t count, const StateAt& state_at) {
  constexpr std::size_t kWidth = 7;
  std::vector<float> values(count * kWidth);
  without_gil([&] {
    for (std::size_t i = 0; i < count; ++i) {
      const io::Kinematics state = state_at(i);
      const auto [x, y, z] = state.global_position();
      std::ranges::copy(std::array{state.pt(), state.eta(), state.phi(), static_cast<float>(state.charge()), x, y, z},
                        values.data() + i * kWidth);
    }
  });
  return numpy_array(std::move(values), kWidth);
}

}  // namespace

void bind_tracks_files(nb::module_& module) {
  nb::class_<StoredTracks>(module, "TracksFile")
      .def(nb::init<const std::filesystem::path&>(), nb::call_guard<nb::gil_scoped_release>())
      .def("method", [](const StoredTracks& self) { return self.reader.method(); })
      .def("provenance", [](const StoredTracks& self) { return self.provenance; })
      .def("event_ids", [](const StoredTracks& self) { return numpy_array(self.reader.event_ids()); })
      .def("missing_events", [](const StoredTracks& self) { return self.missing_events; })
      .def("end_of_part",
           [](const StoredTracks& self, std::size_t first) {
             check_range(first, first + 1, self.reader.event_ids().size());
             return self.reader.end_of_part(first);
           })
      .def("read", &StoredTracks::read);
  module.def("write_tracks", &write_tracks);

  module.def("state_kinematics", [](const FloatRows<7>& states) {
    return kinematics(states.shape(0), [&](std::size_t i) {
      const float* const state = states.data() + 7 * i;
      return io::Kinematics{state[0], state[1], state[2], state[3], state[4], state[5], state[6]};
    });
  });
  module.def("perigee_kinematics", [](const FloatRows<5>& perigees, const FloatRows<2>& beams) {
    return kinematics(std::min(perigees.shape(0), beams.shape(0)), [&](std::size_t i) {
      const float* const at = perigees.data() + 5 * i;
      return io::Kinematics::at_perigee({at[0], at[1], at[2], at[3], at[4]}, beams(i, 0), beams(i, 1));
    });
  });
}

}  // namespace twintrack::python
