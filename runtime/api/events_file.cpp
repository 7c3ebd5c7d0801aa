#include "io/base/messages.hpp"
#include "io/events/reader.hpp"
#include "runtime/api/access.hpp"
#include "runtime/api/boundary.hpp"
#include "runtime/api/events.hpp"

namespace twintrack::v1 {

struct EventsFile::Impl {
  explicit Impl(const std::string& file) : path(file), reader(file) {}

  std::string path;
  io::EventsReader reader;
};

EventsFile::EventsFile(const std::string& path) : impl_(api::guarded([&] { return std::make_unique<Impl>(path); })) {}
EventsFile::EventsFile(EventsFile&&) noexcept = default;
EventsFile& EventsFile::operator=(EventsFile&&) noexcept = default;
EventsFile::~EventsFile() = default;

Detector EventsFile::detector() const { return Access::detector(impl_->reader.description()); }

std::size_t EventsFile::size() const { return impl_->reader.event_count(); }

Event EventsFile::read(std::size_t position) {
  return api::guarded([&] {
    if (position >= size()) {
      io::refuse("{} has {}, so none is at position {}", impl_->path, io::counted(size(), "event"), position);
    }
    Events events;
    impl_->reader.read_event(position, events);
    return api::public_event(std::move(events));
  });
}

}  // namespace twintrack::v1
