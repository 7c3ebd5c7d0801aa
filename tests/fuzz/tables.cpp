// The input is a list of edits to the datasets of an events or a tracks file. Events that pass are also tracked.
#include <fmt/core.h>
#include <fuzzer/FuzzedDataProvider.h>

#include <array>
#include <cstring>
#include <map>

#include "io/config/settings.hpp"
#include "io/events/reader.hpp"
#include "io/hdf5/output.hpp"
#include "io/import/import.hpp"
#include "reference_cpu/backend.hpp"
#include "runtime/scheduling/tracker.hpp"
#include "tests/fuzz/target.hpp"
#include "validation/diff/diff.hpp"

namespace twintrack::fuzz {
namespace {

struct Values {
  io::NumberType type;
  std::size_t width;
  std::vector<std::byte> bytes;
};

/// A file in memory.
struct Model {
  std::string path;
  std::string method;  ///< that tracks its events; empty for a tracks file
  std::map<std::string, std::string> texts{};
  std::map<std::string, Values> datasets{};
};

Model load_model(const std::string& path, const std::string& method) {
  const io::hdf5::InputFile file(path);
  Model model{path, method};
  for (const char* name : {"format", "detector", "method"}) {
    if (const auto text = file.text(".", name)) model.texts[name] = *text;
  }
  for (const std::string& name : file.datasets()) {
    const io::hdf5::Dataset dataset = file.open(name);
    Values& values = model.datasets[name] = {dataset.type(), dataset.width(), {}};
    values.bytes.resize(dataset.rows() * values.width * values.type.bytes);
    dataset.read_raw(0, dataset.rows(), values.type, values.bytes.data());
  }
  return model;
}

/// Two events, each with one straight track.
Model import_model(const std::string& detector, const std::string& method, const std::string& header,
                   const std::vector<std::string>& rows, const std::string& vertices = "") {
  std::string hits = "event," + header + "\n";
  for (const char* event : {"1,", "2,"}) {
    for (const std::string& row : rows) hits += event + row + "\n";
  }
  const io::ImportOptions options{.hits = {write_file(scratch("hits.csv"), hits)},
                                  .vertices = vertices.empty() ? "" : write_file(scratch("vertices.csv"), vertices)};
  const io::Description description = io::load_description(detector);
  const std::string path = scratch(description.detector.name + ".h5");
  io::import_csv(description, options, path);
  return load_model(path, method);
}

/// Writes a description whose modules and field map an events file stores as tables, and returns its path.
std::string description_with_tables() {
  std::string text = "name = 'tabled'\nfield = 2\nmodules = 'm.csv'\nfield_map.file = 'b.csv'\n";
  std::string modules = "layer,module_id,cx,cy,cz,rot_xu,rot_yu,rot_zu,rot_xv,rot_yv,rot_zv\n";
  int layer = 0;
  for (const int radius : {32, 72, 116, 172}) {
    text += fmt::format(
        "[[layers]]\nradius = {}\nmin_radius = {}\nmax_radius = {}\nhalf_length = 90\nx_over_x0 = 0.01\n"
        "sigma_u = 0.02\nsigma_v = 0.03\n",
        radius, radius - 2, radius + 2);
    modules += fmt::format("{},1,{},0,0,0,1,0,0,0,1\n", layer++, radius);
  }
  write_file(scratch("m.csv"), modules);
  write_file(scratch("b.csv"), "r,z,br,bz\n0,-99,0,2\n0,99,0,2\n200,-99,-0.1,1.9\n200,99,0.1,1.9\n");
  return write_file(scratch("tabled.toml"), text);
}

const std::vector<Model>& models() {
  static const std::vector<Model> kModels = [] {
    std::vector<std::string> clusters, sensors;
    for (int x = 413; x < 650; x += 12) clusters.push_back(std::to_string(x) + ",0,0," + std::to_string(30000 - 9 * x));
    for (const char* x : {"23.4", "31.4", "39.2", "196.2", "245.6", "343.9", "393.3"}) {
      sensors.push_back(x + std::string(",0,1,0.1,0.01,0.01"));
    }
    const std::vector<std::string> pixels{"32,0,1,0.1", "72,0,1,0.1", "116,0,1,0.1", "172,0,1,0.1"};
    return std::vector{
        load_model(stored_file("events"), "its"),
        load_model(stored_file("tracks"), ""),
        import_model("alice-its", "its", "x,y,z,alpha,sigma_u,sigma_v", sensors, "event,x,y,z\n1,0,0,1\n"),
        import_model("mpd-tpc", "tpc", "x,y,sector,time", clusters),
        import_model("trackml-barrel", "gbts", "x,y,z,width", pixels),
        import_model(description_with_tables(), "gbts", "x,y,z,width", pixels)};
  }();
  return kModels;
}

void edit(Model& model, FuzzedDataProvider& input) {
  enum Edit { kRemove, kRename, kResize, kRetype, kReshape, kOverwrite };
  constexpr std::array kNames{"hits/frame",  "hits/width",      "hits/sector",      "hits/time",
                              "hits/z",      "hits/alpha",      "hits/particle_id", "tpc_tracks/offsets",
                              "tracks/more", "stages/a/offsets"};
  constexpr std::array<std::size_t, 4> kBytes{1, 2, 4, 8};
  const auto chosen = std::next(model.datasets.begin(), input.ConsumeIntegral<std::uint8_t>() % model.datasets.size());
  Values& values = chosen->second;
  switch (input.ConsumeIntegral<std::uint8_t>() % (4 * kOverwrite)) {
    case kRemove:
      if (model.datasets.size() > 1) model.datasets.erase(chosen);
      break;
    case kRename:
      model.datasets[input.PickValueInArray(kNames)] = values;
      break;
    case kResize:
      values.bytes.resize(input.ConsumeIntegral<std::uint8_t>() * values.type.bytes);
      break;
    case kRetype: {
      const std::size_t count = values.bytes.size() / values.type.bytes;
      values.type = {static_cast<io::NumberType::Kind>(input.ConsumeIntegralInRange(0, 2)),
                     input.PickValueInArray(kBytes)};
      if (values.type.kind == io::NumberType::kFloat) values.type.bytes = std::max<std::size_t>(values.type.bytes, 4);
      values.bytes.resize(count * values.type.bytes);
      break;
    }
    case kReshape:
      values.width = input.ConsumeIntegralInRange<std::size_t>(1, 16);
      break;
    default:
      if (values.bytes.empty()) break;
      const std::size_t index = input.ConsumeIntegral<std::uint16_t>() % (values.bytes.size() / values.type.bytes);
      const auto value = input.ConsumeIntegral<std::uint64_t>() >> input.ConsumeIntegral<std::uint8_t>() % 64;
      std::memcpy(&values.bytes[index * values.type.bytes], &value, values.type.bytes);
  }
}

void save_model(const Model& model, const std::string& path) {
  io::hdf5::OutputFile file(path);
  for (const auto& [name, text] : model.texts) file.set_text(".", name, text);
  file.set_number(".", "format_version", 1);
  file.set_number(".", "complete", 1);
  for (const auto& [name, values] : model.datasets) {
    const std::size_t row_bytes = values.width * values.type.bytes;
    file.append(name, values.type, values.width, {values.bytes.data(), values.bytes.size() / row_bytes * row_bytes});
  }
  file.commit();
}

void track(const std::string& path, const std::string& method) {
  io::EventsReader reader(path);
  Events events;
  reader.read(events);
  const Job job{reader.description().detector, io::load_settings(method, reader.description())};
  Tracker(job, reference::open_backend(), {.memory_limit = 1U << 24U})
      .run({view_of(events)}, [](std::size_t, TrackedBatch&) {});
}

void run_tables(std::string_view bytes) {
  FuzzedDataProvider input(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  Model model = models()[input.ConsumeIntegral<std::uint8_t>() % models().size()];
  while (input.remaining_bytes() > 0) edit(model, input);
  const std::string path = scratch("edited.h5");
  save_model(model, path);
  if (model.method.empty()) {
    diff::to_text(diff::compare_files(path, model.path));
    export_tracks(path);
    score(stored_file("events"), path);
  } else {
    track(path, model.method);
    if (model.path == stored_file("events")) score(path, stored_file("tracks"));
  }
}

/// Each file without edits.
std::vector<std::string> tables_seeds() {
  std::vector<std::string> seeds(models().size());
  for (std::size_t i = 0; i < seeds.size(); ++i) seeds[i] = static_cast<char>(i);
  return seeds;
}

}  // namespace

Target tables_target() { return {tables_seeds, run_tables}; }

}  // namespace twintrack::fuzz
