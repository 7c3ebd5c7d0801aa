#include "tests/support/backends.hpp"

#include <boost/test/unit_test.hpp>
#include <string>
#include <utility>

#include "offload/backend.hpp"
#include "reference_cpu/backend.hpp"
#include "reference_cpu/executor/method.hpp"
#include "tests/support/shuffled_device.hpp"

namespace twintrack::test {
namespace {

class ShuffledBackend final : public Backend {
 public:
  explicit ShuffledBackend(unsigned seed) : seed_(seed) {}

  const DeviceInfo& device() const override { return device_; }
  std::unique_ptr<Stream> open_stream(MemoryBudget& budget, const StreamOptions& options) override {
    return std::make_unique<ExecutorStream<ShuffledExecutor, ShuffledDevice>>(budget, options, seed_);
  }

 private:
  unsigned seed_;
  DeviceInfo device_{DeviceKind::kReference, "shuffled order"};
};

void append_results(Results& whole, const Results& part) {
  if (whole.tables.empty()) {
    whole = part;
    return;
  }
  for (std::size_t t = 0; t < part.tables.size(); ++t) {
    Table& table = whole.tables.at(t);
    const auto rows = static_cast<std::uint32_t>(table.rows());
    const Table& more = part.tables[t];
    for (std::size_t e = 1; e < more.offsets.size(); ++e) table.offsets.push_back(rows + more.offsets[e]);
    for (std::size_t c = 0; c < more.columns.size(); ++c) {
      std::vector<std::uint32_t>& words = table.columns.at(c).words;
      words.insert(words.end(), more.columns[c].words.begin(), more.columns[c].words.end());
    }
  }
}

}  // namespace

std::unique_ptr<Backend> open_shuffled_backend(unsigned seed) { return std::make_unique<ShuffledBackend>(seed); }

std::vector<std::unique_ptr<Backend>> every_backend() {
  std::vector<std::unique_ptr<Backend>> backends;
  backends.push_back(reference::open_backend());
  backends.push_back(open_shuffled_backend(1));
  backends.push_back(open_shuffled_backend(2));
  if (!offload::is_built()) return backends;
  for (const DeviceInfo& device : offload::list_devices()) {
    backends.push_back(offload::open_backend(device.is_gpu() ? std::to_string(device.gpu_number) : "host"));
  }
  return backends;
}

Tracked track(Tracker& tracker, const Events& events) {
  Tracked tracked;
  tracker.run({view_of(events)}, [&](std::size_t first_event, const TrackedBatch& batch) {
    append_results(tracked.results, batch.output.results());
    for (const Omission& omission : batch.omissions) {
      if (omission.kind == Omission::Kind::kBadInput) throw InputError(omission.cause);
      tracked.missing.push_back(first_event + omission.event);
      tracked.causes.push_back(omission.cause);
    }
  });
  return tracked;
}

Results track(const Job& job, const Events& events) {
  Tracker tracker(job, reference::open_backend());
  return track(tracker, events).results;
}

Results track_everywhere(Job job, const Events& events) {
  job.dump_stages = true;
  Results expected;
  for (std::unique_ptr<Backend>& backend : every_backend()) {
    Tracker tracker(job, std::move(backend));
    const Tracked tracked = track(tracker, events);
    if (expected.tables.empty()) expected = tracked.results;
    BOOST_TEST_CONTEXT(tracker.device().name) {
      BOOST_TEST(tracked.missing.empty());
      check_identical(expected, tracked.results);
    }
  }
  std::erase_if(expected.tables, [](const Table& table) { return table.name.starts_with("stages/"); });
  return expected;
}

void check_identical(const Results& expected, const Results& actual) {
  BOOST_TEST_REQUIRE(expected.tables.size() == actual.tables.size());
  for (std::size_t t = 0; t < expected.tables.size(); ++t) {
    const Table &wanted = expected.tables[t], &found = actual.tables[t];
    BOOST_REQUIRE_MESSAGE(wanted.name == found.name && wanted.offsets == found.offsets,
                          wanted.name << " has other rows");
    for (const Column& column : wanted.columns) {
      BOOST_REQUIRE_MESSAGE(column == found[column.name], wanted.name << "/" << column.name << " differs");
    }
  }
}

std::uint64_t checksum(const Results& results) {
  std::uint64_t hash = 0xCBF29CE484222325U;  // FNV-1a, a word at a time
  const auto add = [&](const auto& values) {
    for (const auto value : values) hash = (hash ^ static_cast<std::uint32_t>(value)) * 0x100000001B3U;
  };
  for (const Table& table : results.tables) {
    add(table.name);
    add(table.offsets);
    for (const Column& column : table.columns) {
      add(column.name);
      add(column.words);
    }
  }
  return hash;
}

}  // namespace twintrack::test
