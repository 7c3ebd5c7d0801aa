// Tracks an events file, and prints the first eight columns of `twintrack export --tracks`.
// Usage: from_file METHOD EVENTS.h5 [DEVICE], where DEVICE is as for `twintrack run --device`.
#include <charconv>
#include <iostream>
#include <twintrack/twintrack.hpp>

namespace {

/// Formats a float with the fewest digits that give the same float again.
std::string digits(float value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::general).ptr};
}

void print_tracks(const twintrack::Result& result) {
  int number = 0;
  for (const twintrack::Track& track : result.tracks()) {  // throws if the event was left out
    const twintrack::State& state = track.inner;
    std::cout << result.event_id() << ',' << number++ << ',' << (state.charge() != 0 ? digits(state.pt()) : "") << ','
              << digits(state.eta()) << ',' << digits(state.phi()) << ',' << state.charge() << ',' << digits(track.chi2)
              << ',' << track.ndf << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3 || argc > 4) {
    std::cerr << "usage: from_file METHOD EVENTS.h5 [DEVICE]\n";
    return 2;
  }
  twintrack::EventsFile file(argv[2]);
  twintrack::Options options;
  if (argc == 4) options.device = argv[3];
  twintrack::Tracker tracker(file.detector(), argv[1], options);
  for (const twintrack::Device& device : tracker.devices()) std::cerr << "running on " << device.name << '\n';

  std::cout << "event,track_id,pt,eta,phi,q,chi2,ndf\n";
  constexpr std::size_t kHitsPerCall = 10'000'000;  // enough to keep a GPU busy
  for (std::size_t next = 0; next < file.size();) {
    std::vector<twintrack::Event> events;
    for (std::size_t hits = 0; hits < kHitsPerCall && next < file.size();) {
      hits += events.emplace_back(file.read(next++)).x.size();
    }
    for (const twintrack::Result& result : tracker.run(events)) print_tracks(result);
  }
} catch (const twintrack::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
