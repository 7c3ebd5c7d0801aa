#include "runtime/scheduling/salvage.hpp"

#include <algorithm>
#include <memory>

#include "io/base/messages.hpp"
#include "io/events/check.hpp"

namespace twintrack {
namespace {

using Share = SharedStream::Share;

class Salvage {
 public:
  Salvage(SharedStream& stream, const Job& job, const BatchView& batch, OutputChoice choice)
      : stream_(stream), job_(job), batch_(batch), choice_(choice) {}

  TrackedBatch run() {
    track_between({0, batch_.size()}, [&](std::size_t event) { return check_event(event); });
    if (batch_.size() == 0) to_do_.push_back({0, 0});
    while (!to_do_.empty()) {
      const Stretch events = to_do_.back();
      to_do_.pop_back();
      attempt(events);
    }
    if (parts_.size() == 1 && omissions_.empty()) return {std::move(parts_.front().output)};
    if (parts_.empty()) {
      // A batch without events gives the empty tables. It needs only a few kilobytes, so it may exceed the limit.
      parts_.push_back({0, {{.lean = choice_.lean}}});
      stream_.process(batch_.part(0, 0), parts_.back().output, Share::kUnlimited);
    }
    std::ranges::sort(omissions_, {}, &Omission::event);
    return {join_parts(parts_, batch_.size(), choice_, *stream_.stream().pool()), std::move(omissions_)};
  }

 private:
  /// Consecutive events, by their positions in the batch.
  struct Stretch {
    std::size_t first, last;
    Share share = Share::kUsual;
  };

  /// Omits the events for which `fault_of` gives an Omission, and queues those between them.
  template <class FaultOf>
  void track_between(Stretch events, const FaultOf& fault_of) {
    for (std::size_t event = events.last; event-- > events.first;) {
      std::optional<Omission> omission = fault_of(event);
      if (!omission) continue;
      omissions_.push_back(std::move(*omission));
      if (event + 1 < events.last) to_do_.push_back({event + 1, events.last});
      events.last = event;
    }
    if (events.first < events.last) to_do_.push_back(events);
  }

  void attempt(const Stretch& events) {
    const std::size_t count = events.last - events.first;
    Output output{{choice_.lean, choice_.on_device && count == batch_.size()}};
    try {
      stream_.process(batch_.part(events.first, events.last), output, events.share);
      parts_.push_back({events.first, std::move(output)});
    } catch (const BadHits&) {
      const HitLimitTables limits(job_.detector);
      const std::size_t known = omissions_.size();
      track_between(events, [&](std::size_t event) { return check_hits(event, limits.on_host()); });
      if (omissions_.size() == known)
        throw DeviceError("the device refuses a hit that the host accepts; run 'twintrack selftest'");
    } catch (const TooMuchWork& failure) {
      const Omission blamed{events.first + failure.event_in_batch(), Omission::Kind::kWork, failure.what()};
      track_between({events.first, events.last},
                    [&](std::size_t event) { return event == blamed.event ? std::optional(blamed) : std::nullopt; });
    } catch (const OutOfMemory& failure) {
      if (count > 1) {
        to_do_.insert(to_do_.end(),
                      {{events.first + count / 2, events.last}, {events.first, events.first + count / 2}});
      } else if (events.share == Share::kUsual) {
        to_do_.push_back({events.first, events.last, Share::kAlone});
      } else if (count == 1) {
        omissions_.push_back({events.first, Omission::Kind::kMemory, "it does not fit in memory", std::nullopt,
                              std::max<std::size_t>(failure.needed_bytes(), 1)});
      }
    }
  }

  std::optional<Omission> check_event(std::size_t event) const {
    const EventInfo& info = batch_.info[event];
    std::string cause = io::fault_of_event(info, batch_.vertices_of(event), job_.detector);
    if (std::max(batch_.hits_of(event), batch_.vertices_of(event).size()) > kMaxHitsPerEvent) {
      cause = fmt::format("it has more than the limit of {} hits or vertices", kMaxHitsPerEvent);
    } else if (cause.empty() && info.frame_count > 1 && !takes_time_frames(job_.settings)) {
      cause = fmt::format("gbts, triplets and ckf take events of one readout frame, but event {} has {}", info.id,
                          info.frame_count);
    }
    return cause.empty() ? std::nullopt : std::optional(Omission{event, Omission::Kind::kBadInput, cause});
  }

  std::optional<Omission> check_hits(std::size_t event, const HitLimits& limits) const {
    BatchView one = batch_.part(event, event + 1);
    std::vector<std::shared_ptr<void>> copies;
    for_each_column(
        [&]<class T>(const char*, const T*& column) {
          if (column == nullptr || one.residence != Residence::kDevice) return;
          const auto copy = std::make_shared<std::vector<T>>(one.hit_count());
          stream_.stream().fetch(copy->data(), column, copy->size() * sizeof(T));
          column = copy->data();
          copies.push_back(copy);
        },
        one.hits);
    const std::optional<io::BadHit> bad = io::find_bad_hit(one, limits, job_.detector);
    if (!bad) return std::nullopt;
    return Omission{event, Omission::Kind::kBadInput, bad->cause, bad->position};
  }

  SharedStream& stream_;
  const Job& job_;
  const BatchView& batch_;
  OutputChoice choice_;
  std::vector<Stretch> to_do_;  ///< a stack, with the earliest events on top
  std::vector<OutputPart> parts_;
  std::vector<Omission> omissions_;
};

}  // namespace

TrackedBatch track_or_salvage(SharedStream& stream, const Job& job, const BatchView& batch, OutputChoice choice) {
  return Salvage(stream, job, batch, choice).run();
}

}  // namespace twintrack
