#include "io/tracks/track_folder.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <vector>

#include "io/base/messages.hpp"

namespace twintrack::io {
namespace {

/// Rates how well a stem suits. The highest rank is taken, and 0 only if the folder has nothing else.
using StemRank = std::function<int(const std::string& stem)>;

bool stem_has(const std::string& stem, std::string_view word) { return stem.find(word) != std::string::npos; }

PathsByEvent files_of_stem(const std::filesystem::path& path) {
  std::error_code unknown;
  const std::filesystem::path folder = path.has_parent_path() ? path.parent_path() : ".";
  if (std::filesystem::exists(path, unknown) || !std::filesystem::is_directory(folder, unknown)) return {};
  return std::move(list_event_files(folder)[path.filename()]);
}

PathsByEvent choose_files(const std::string& path, const StemRank& rank, std::string_view what) {
  if (std::error_code unknown; !std::filesystem::is_directory(path, unknown)) return files_of_stem(path);
  std::map<std::string, PathsByEvent> files = list_event_files(path);
  std::vector<std::string> stems;
  for (const auto& [stem, paths] : files) {
    if (rank(stem) > 0 || files.size() == 1) stems.push_back(stem);
  }
  if (stems.empty()) refuse("{}: the folder has no files of {}", path, what);
  const std::string best = std::ranges::max(stems, {}, rank);
  std::erase(stems, best);
  if (stems.empty()) return std::move(files[best]);
  const std::string example = std::filesystem::path(path) / stems.front();
  if (std::ranges::count(stems, rank(best), rank) > 0) {
    refuse("{}: the folder has {} and {}; name one, as in {}", path, best, join(stems), example);
  }
  note(fmt::format("{}: taking {}, and not {}; name another as in {}", path, best, join(stems), example));
  return std::move(files[best]);
}

}  // namespace

PathsByEvent files_of_tracks(const std::string& path) {
  const auto rank = [](const std::string& stem) {
    if (!stem_has(stem, "track") || stem_has(stem, "param")) return 0;
    return stem_has(stem, "proto") ? 1 : stem_has(stem, "ambi") ? 3 : 2;
  };
  return choose_files(path, rank, "tracks, such as event000000000-tracks_ckf.csv or event000000000-prototracks.csv");
}

PathsByEvent files_of_parameters(const std::string& path, const std::string& tracks) {
  // ACTS writes track_parameters_ckf beside tracks_ckf. Those of another stage would be of other tracks.
  constexpr std::string_view kOfTracks = "tracks_", kOfParameters = "track_parameters_";
  const std::optional<EventFileName> name = EventFileName::of(tracks);
  if (std::error_code unknown;
      name && name->stem.starts_with(kOfTracks) && std::filesystem::is_directory(path, unknown)) {
    const std::string partner = fmt::format("{}{}", kOfParameters, name->stem.substr(kOfTracks.size()));
    return choose_files(path, [&](const std::string& stem) { return int{stem == partner}; }, partner);
  }
  return choose_files(
      path, [](const std::string& stem) { return int{stem_has(stem, "param")}; },
      "fitted values, such as event000000000-track_parameters_ckf.csv");
}

}  // namespace twintrack::io
