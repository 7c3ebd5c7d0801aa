// Staging by `nowait depend` tasks, on the host device and on every visible GPU.
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <boost/test/unit_test.hpp>
#include <chrono>
#include <csignal>
#include <deque>
#include <numeric>
#include <set>
#include <thread>

#include "offload/task_lanes.hpp"
#include "tests/offload/chain/kernels/increment.hpp"

namespace twintrack::test {
namespace {

/// Gives up after a minute, so that a call that blocks fails its test instead of hanging it.
template <class Holds>
bool eventually(const Holds& holds) {
  for (int i = 0; i < 60'000 && !holds(); ++i) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return holds();
}

/// Values on their way from the caller through staging to the device, and back. All start at 0 but the caller's.
struct Journey {
  static constexpr Index kCount = 4'000'000, kGiven = 41;

  explicit Journey(const offload::FoundDevice& device) : stream(device) {
    std::fill_n(staged, kCount, 0);
    memory->send_to_mirror(block, kCount * sizeof(Index));
  }
  ~Journey() { memory->release(block, kCount * sizeof(Index)); }

  void upload() { stream.to_device(staged, kCount, given.data()); }
  void compute() { stream.increment(on_device, kCount); }
  void download() { stream.to_host(staged, kCount); }
  Index last_on_device() const {
    Index value = 0;
    memory->fetch(&value, on_device + kCount - 1, sizeof(value));
    return value;
  }
  bool has_arrived() const { return std::count(staged, staged + kCount, kGiven + 1) == kCount; }

  TestStream stream;
  std::unique_ptr<BlockSource> memory = stream.open_staging();
  std::byte* block = memory->acquire(kCount * sizeof(Index));
  Index* staged = reinterpret_cast<Index*>(block);
  Index* on_device = reinterpret_cast<Index*>(memory->device_address(block));
  std::vector<Index> given = std::vector<Index>(kCount, kGiven);
};

void run_lanes(std::size_t lanes, std::size_t task_threads, const std::function<void(std::size_t)>& body) {
  offload::TaskLanes runner(lanes, task_threads);
  runner.start(body);
  runner.join();
}

/// Runs an even number of kernels, each of which needs all that the one before it wrote, and checks their result.
void check_mirrors_in_turn(Journey& journey, Index values, Index kernels) {
  std::iota(journey.given.begin(), journey.given.end(), 0);
  run_lanes(1, 1, [&](std::size_t) {
    journey.upload();
    Index *from = journey.on_device, *to = from + values;
    for (Index kernel = 0; kernel < kernels; ++kernel, std::swap(from, to)) journey.stream.mirror(from, to, values);
    journey.download();
    journey.stream.wait();
  });
  BOOST_TEST(std::equal(journey.staged, journey.staged + values, journey.given.begin() + kernels));
}

}  // namespace

BOOST_AUTO_TEST_CASE(every_call_returns_before_its_work_is_done) {
  for (const offload::FoundDevice& device : offload::found_devices()) {
    Journey journey(device);
    bool was_untouched = false;
    run_lanes(1, 1, [&](std::size_t) {
      // The only thread that runs tasks is held up, so any work that is done meanwhile was done by its call.
      std::atomic<bool> is_held = false, may_go = false;
      journey.stream.then([&] { eventually([&] { return is_held = true, may_go.load(); }); });
      eventually([&] { return is_held.load(); });
      journey.upload();
      journey.compute();
      journey.download();
      was_untouched = is_held && journey.staged[Journey::kCount - 1] == 0 && journey.last_on_device() == 0;
      may_go = true;
      journey.stream.wait();
    });
    BOOST_TEST(was_untouched, device.info.name);
    BOOST_TEST(journey.has_arrived(), device.info.name);
  }
}

BOOST_AUTO_TEST_CASE(short_kernels_share_a_launch_and_each_sees_all_that_the_one_before_wrote) {
  constexpr Index kValues = 100'000, kKernels = 200;
  for (const offload::FoundDevice& device : offload::found_devices()) {
    Journey journey(device);
    check_mirrors_in_turn(journey, kValues, kKernels);
    const auto sequenced = journey.stream.sequenced();
    if (!sequenced || device.info.kind == DeviceKind::kAmd) continue;
    BOOST_TEST(sequenced->first <= 5U);
    BOOST_TEST(sequenced->second == kKernels - 1);  // the first has a launch of its own
  }
}

BOOST_AUTO_TEST_CASE(a_lone_batchs_short_transfers_share_the_launch_of_its_kernels) {
  constexpr Index kValues = 10'000;
  for (const offload::FoundDevice& device : offload::found_devices()) {
    Journey journey(device);
    std::size_t launches = 0;
    run_lanes(1, 1, [&](std::size_t) {
      for (int round = 0; round < 2; ++round) {  // the first introduces the kernels
        const auto before = journey.stream.sequenced().value_or(std::pair(0, 0));
        journey.stream.to_device_alone(journey.block, kValues * sizeof(Index), journey.given.data());
        journey.stream.increment(journey.on_device, kValues);
        journey.stream.to_host_alone(journey.block, kValues * sizeof(Index));
        journey.stream.wait();
        const auto after = journey.stream.sequenced();
        if (round == 1 && after && after->second == before.second + 3) launches = after->first - before.first;
      }
    });
    BOOST_TEST(std::count(journey.staged, journey.staged + kValues + 1, Journey::kGiven + 1) == kValues);
    if (journey.stream.sequenced() && device.info.kind != DeviceKind::kAmd) BOOST_TEST(launches == 1U);
  }
}

BOOST_AUTO_TEST_CASE(a_short_transfer_moves_its_bytes_and_no_others_at_any_alignment) {
  constexpr std::size_t kRoom = 10'000;
  for (const offload::FoundDevice& device : offload::found_devices()) {
    Journey journey(device);
    if (journey.on_device == journey.staged) continue;  // without a mirror, nothing moves
    std::vector<std::byte> given(kRoom);
    for (std::size_t i = 0; i < kRoom; ++i) given[i] = static_cast<std::byte>(i % 251 + 1);
    int wrong = 0;
    run_lanes(1, 1, [&](std::size_t) {
      for (const std::size_t first : {0, 2, 15, 16}) {
        for (const std::size_t bytes : {1, 14, 17, 4096, 8191}) {
          std::vector<std::byte> expected(kRoom);
          journey.stream.to_device_alone(journey.block, kRoom, expected.data());
          journey.stream.wait();
          journey.stream.to_device_alone(journey.block + first, bytes, given.data());
          journey.stream.wait();
          std::fill_n(journey.block, kRoom, std::byte{255});
          journey.stream.to_host_alone(journey.block + 1, kRoom - 2);
          journey.stream.wait();
          std::copy_n(given.data(), bytes, expected.data() + first);
          expected.front() = expected.back() = std::byte{255};
          wrong += std::equal(expected.begin(), expected.end(), journey.block) ? 0 : 1;
        }
      }
    });
    BOOST_TEST(wrong == 0, device.info.name);
  }
}

BOOST_AUTO_TEST_CASE(more_steps_than_their_list_holds_all_run_in_order) {
  constexpr Index kValues = 100, kKernels = 10'000;
  for (const offload::FoundDevice& device : offload::found_devices()) {
    Journey journey(device);
    check_mirrors_in_turn(journey, kValues, kKernels);
  }
}

BOOST_AUTO_TEST_CASE(a_lone_batch_gives_up_the_whole_team_when_it_waits) {
  std::vector<bool> is_whole;
  offload::TaskLanes runner(1, 3, true);
  runner.start([&](std::size_t) {
    TestStream stream(offload::found_devices().back());
    for (int round = 0; round < 2; ++round) {
      offload::TaskLanes::call_whole_team();
      stream.then([&] { is_whole.push_back(TestStream::team_size() == 4); });
      stream.wait();
      is_whole.push_back(TestStream::team_size() == 4);
    }
  });
  runner.join();
  BOOST_TEST((is_whole == std::vector{true, false, true, false}));
}

BOOST_AUTO_TEST_CASE(the_team_can_shrink_while_one_of_its_threads_is_held_up) {
  // A profiling timer stalls the running threads at random places, as other programs on their cores would.
  // With up to eight cores, the team also needs the places that LLVM's table of threads keeps for its helpers.
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(3);
  const itimerval often{{0, 100}, {0, 100}}, never{};
  std::signal(SIGPROF, [](int) { usleep(200); });
  setitimer(ITIMER_PROF, &often, nullptr);
  int rounds = 0, done = 0;
  offload::TaskLanes runner(1, 33, true);
  runner.start([&](std::size_t lane) {
    TestStream stream(offload::found_devices().back());
    for (; rounds == 0 || std::chrono::steady_clock::now() < end; ++rounds) {
      offload::TaskLanes::call_whole_team();
      stream.then([&] { ++done, std::this_thread::sleep_for(std::chrono::microseconds(100)); });
      stream.wait();
      runner.wake(lane);
      runner.pause(lane);  // a second small team starts
      std::this_thread::sleep_for(std::chrono::microseconds(300));
    }
  });
  runner.join();
  setitimer(ITIMER_PROF, &never, nullptr);
  BOOST_TEST(done == rounds);
}

BOOST_AUTO_TEST_CASE(free_threads_help_with_the_parts_of_one_task) {
  std::atomic<int> arrived = 0, met = 0;
  run_lanes(1, 2, [&](std::size_t) {
    offload::TaskLanes::call_whole_team();
    TestStream stream(offload::found_devices().back());
    stream.then([&] {
      TestStream::share_out(2, [&](unsigned) {
        ++arrived;
        met += eventually([&] { return arrived == 2; }) ? 1 : 0;
      });
    });
    stream.wait();
  });
  BOOST_TEST(met.load() == 2);
}

BOOST_AUTO_TEST_CASE(copies_take_turns_only_while_another_lane_has_work) {
  char own = 0;
  std::set<char*> alone, in_company;
  std::atomic<bool> may_go = false;
  std::atomic<int> met = 0;
  run_lanes(2, 2, [&](std::size_t lane) {
    for (int copy = 0; copy < 20; ++copy)
      (lane == 0 ? alone : in_company).insert(offload::TaskLanes::next_copier(&own));
    if (lane == 1) may_go = true;
    offload::TaskLanes::call_whole_team();
    TestStream stream(offload::found_devices().back());
    stream.then([&] { met += eventually([&] { return may_go.load(); }) ? 1 : 0; });
    stream.wait();
  });
  BOOST_TEST(met.load() == 2);
  BOOST_TEST((alone == std::set{&own}));
  BOOST_TEST(in_company.size() == 4U);
}

BOOST_AUTO_TEST_CASE(one_thread_keeps_several_chains_in_flight) {
  constexpr std::size_t kChains = 3;
  for (const offload::FoundDevice& device : offload::found_devices()) {
    std::deque<Journey> journeys;
    for (std::size_t i = 0; i < kChains; ++i) journeys.emplace_back(device);
    std::set<std::thread::id> givers;
    std::atomic<std::size_t> midway = 0, met = 0;
    run_lanes(kChains, kChains, [&](std::size_t lane) {
      Journey& journey = journeys[lane];
      journey.upload();
      // No chain goes on before all have come this far, although each lane waits for its own.
      journey.stream.then([&] { ++midway, met += eventually([&] { return midway == kChains; }); });
      journey.stream.wait();
      journey.compute();
      journey.download();
      journey.stream.wait();
      givers.insert(std::this_thread::get_id());
    });
    BOOST_TEST(met == kChains, device.info.name);
    BOOST_TEST(givers.size() == 1U);
    BOOST_TEST(std::ranges::all_of(journeys, &Journey::has_arrived), device.info.name);
  }
}

BOOST_AUTO_TEST_CASE(each_step_waits_for_the_one_before_and_a_dropped_dependence_shows) {
  for (const offload::FoundDevice& device : offload::found_devices()) {
    // Spare threads are ready to run any task that no dependence holds back.
    const auto arrives = [&](bool drops_dependence) {
      Journey journey(device);
      TestStream unrelated(device);
      bool has_arrived = false;
      run_lanes(1, 4, [&](std::size_t) {
        std::atomic<bool> may_go = !drops_dependence;
        journey.upload();
        journey.stream.then([&] { eventually([&] { return may_go.load(); }); });
        journey.compute();
        if (drops_dependence) {
          unrelated.to_host(journey.staged, Journey::kCount);
          unrelated.wait();
          may_go = true;
        } else {
          journey.download();
        }
        journey.stream.wait();
        has_arrived = journey.staged[Journey::kCount - 1] == Journey::kGiven + 1 && journey.has_arrived();
      });
      // Without an image for it, the host is its own device, and nothing is copied.
      return std::pair(has_arrived, journey.on_device != journey.staged);
    };
    for (int repeat = 0; repeat < 10; ++repeat) BOOST_TEST(arrives(false).first, device.info.name);
    const auto [arrived, has_mirror] = arrives(true);
    BOOST_TEST(arrived == !has_mirror, device.info.name);
  }
}

}  // namespace twintrack::test
