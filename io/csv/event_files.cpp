#include "io/csv/event_files.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "io/base/messages.hpp"

namespace twintrack::io {

std::optional<EventFileName> EventFileName::of(const std::string& path) {
  constexpr std::string_view kStart = "event", kEnd = ".csv", kPacked = ".gz";
  const std::string whole = std::filesystem::path(path).filename();
  std::string_view name = whole;
  if (name.ends_with(kPacked)) name.remove_suffix(kPacked.size());
  if (!name.starts_with(kStart) || !name.ends_with(kEnd)) return std::nullopt;
  const char* const end = name.data() + name.size() - kEnd.size();
  std::int64_t event = 0;
  const auto [dash, error] = std::from_chars(name.data() + kStart.size(), end, event);
  if (error != std::errc() || event < 0 || *dash != '-') return std::nullopt;
  return EventFileName{event, std::string(dash + 1, end)};
}

std::string EventFileName::path_in(const std::string& folder) const {
  return std::filesystem::path(folder) / fmt::format("event{:09}-{}.csv", event, stem);
}

std::map<std::string, PathsByEvent> list_event_files(const std::string& folder) {
  std::map<std::string, PathsByEvent> files;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    const std::string path = entry->path();
    const std::optional<EventFileName> name = EventFileName::of(path);
    if (!name) continue;
    const auto [known, is_new] = files[name->stem].emplace(name->event, path);
    if (is_new) continue;
    refuse("{} and {} are the same table of the same event; remove one", std::min(path, known->second),
           std::max(path, known->second));
  }
  if (error) refuse("{}: cannot list the folder: {}", folder, error.message());
  return files;
}

std::string pattern_of_stem(std::string_view stem) { return fmt::format("event*-{}.csv", stem); }

}  // namespace twintrack::io
