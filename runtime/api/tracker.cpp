#include "runtime/api/access.hpp"
#include "runtime/api/boundary.hpp"
#include "runtime/api/events.hpp"
#include "runtime/api/hits.hpp"
#include "runtime/api/result.hpp"

namespace twintrack::v1 {

struct Tracker::Impl {
  std::vector<Result> run(std::span<const Event> given) {
    const Events events = api::gather_events(given, Access::description(detector).detector);
    std::vector<Result> results;
    results.reserve(events.size());
    tracker.run(api::public_hits(view_of(events)), [&](std::size_t first, const Tables& tables) {
      api::append_results({events, first, first + tables.size()}, tables, results);
    });
    return results;
  }

  Detector detector;
  ColumnTracker tracker;
};

Tracker::Tracker(const Detector& detector, const std::string& method, const Options& options)
    : impl_(std::make_unique<Impl>(Impl{detector, ColumnTracker(detector, method, {options})})) {}
Tracker::Tracker(Tracker&&) noexcept = default;
Tracker& Tracker::operator=(Tracker&&) noexcept = default;
Tracker::~Tracker() = default;

std::vector<Result> Tracker::run(const std::vector<Event>& events) {
  return api::guarded([&] { return impl_->run(events); });
}

Result Tracker::run(const Event& event) {
  return api::guarded([&] { return impl_->run({&event, 1}).front(); });
}

std::vector<Device> Tracker::devices() const { return impl_->tracker.devices(); }

std::string Tracker::settings() const { return impl_->tracker.settings(); }

}  // namespace twintrack::v1
