#include "runtime/api/access.hpp"
#include "runtime/api/boundary.hpp"

namespace twintrack::v1 {

Detector::Detector(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

Detector Detector::load(const std::string& name_or_path) {
  return api::guarded([&] { return Access::detector(io::load_description(name_or_path)); });
}

Detector Detector::from_toml(const std::string& text) {
  return api::guarded([&] { return Access::detector(io::parse_description(text, "the detector's text")); });
}

std::vector<std::string> Detector::builtin_names() { return io::builtin_detector_names(); }

std::string Detector::name() const { return impl_->description.detector.name; }

}  // namespace twintrack::v1
