// The module twintrack._core: its errors, its detectors, and outputs that appear whole or not at all.
#include "apps/python/module/bindings.hpp"
#include "io/base/pending_file.hpp"
#include "io/hdf5/input.hpp"
#include "runtime/api/access.hpp"

namespace twintrack::python {
namespace {

/// Raises a Python error. Bytes that are not UTF-8 are replaced, as a message may quote a file.
void set_error(const char* type, std::string_view message) {
  const nb::object text =
      nb::steal(PyUnicode_DecodeUTF8(message.data(), static_cast<Py_ssize_t>(message.size()), "replace"));
  PyErr_SetObject(nb::module_::import_("twintrack.errors").attr(type).ptr(), text.ptr());
}

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    api::guarded([&] { std::rethrow_exception(thrown); });
  } catch (const v1::InputError& error) {
    set_error("InputError", error.what());
  } catch (const v1::DeviceError& error) {
    set_error("DeviceError", error.what());
  }
}

void bind_detector(nb::module_& module) {
  using Self = v1::Detector;
  const auto description = v1::Access::description;
  nb::class_<Self>(module, "Detector", "A checked description of a detector, with its defaults for each method.")
      .def_static(
          "load", [](const std::filesystem::path& name) { return Self::load(name.string()); }, nb::arg("name_or_path"),
          "Takes a built-in name, or else the path of a TOML file.")
      .def_static("from_toml", &Self::from_toml, nb::arg("text"), "Takes the text of a description.")
      .def_static("builtin_names", &Self::builtin_names, "The names that `load` knows.")
      .def_prop_ro("name", &Self::name, "The name in its description.")
      .def_prop_ro(
          "toml", [=](const Self& self) { return description(self).identity(); }, "The text of its description.")
      .def_prop_ro(
          "frame_length", [=](const Self& self) { return description(self).detector.frame_length; },
          "Of a readout frame, in ns. An events file may have another than its description's text.")
      .def("__repr__", [](const Self& self) { return fmt::format("<Detector {}>", self.name()); });
}

/// Calls `write` with a temporary path, and then renames that file.
void write_whole(const std::filesystem::path& path, const nb::callable& write) {
  io::PendingFile pending(path.string());
  write(std::filesystem::path(pending.temporary_path()));
  pending.commit();
}

}  // namespace
}  // namespace twintrack::python

NB_MODULE(_core, module) {
  using namespace twintrack;
  nanobind::set_leak_warnings(false);  // a notebook's objects are alive at its exit
  nanobind::register_exception_translator(python::translate_error);
  module.def("version", &v1::version);
  module.def("suggest",
             [](const std::string& word, const std::vector<std::string>& valid) { return io::suggest(word, valid); });
  module.def("check_output", [](const std::filesystem::path& output, const std::filesystem::path& input) {
    io::check_outputs({output.string()}, io::hdf5::with_linked_files({input.string()}));
  });
  module.def("write_whole", &python::write_whole);
  python::bind_detector(module);
  python::bind_tracker(module);
  python::bind_events_files(module);
  python::bind_tracks_files(module);
}
