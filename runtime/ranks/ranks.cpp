#include "runtime/ranks/ranks.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <future>
#include <set>
#include <thread>

#include "io/base/messages.hpp"
#include "io/base/pending_file.hpp"
#include "runtime/ranks/launcher.hpp"
#include "runtime/ranks/mpi/transport.hpp"

namespace twintrack {
namespace {

/// Set while MPI runs, which is a state of the whole process.
const mpi::Transport* transport = nullptr;
std::string rank_label;

/// Loads the MPI transport. Returns null, and sets `reason`, if there is none.
const mpi::Transport* load_transport(std::string& reason) {
  if (TWINTRACK_MPI == 0 || !launcher::offers_mpi()) {
    reason = TWINTRACK_MPI == 0 ? "this build has no MPI" : "srun offers no MPI without an option such as --mpi=pmix";
    return nullptr;
  }
  // Open MPI's own plug-ins need its symbols to be global.
  void* const library = dlopen("libtwintrack_mpi.so", RTLD_NOW | RTLD_GLOBAL);
  void* const entry = library != nullptr ? dlsym(library, mpi::kTransportSymbol) : nullptr;
  if (entry != nullptr) return reinterpret_cast<const mpi::Transport* (*)()>(entry)();
  reason = fmt::format("MPI cannot be loaded ({})", dlerror());
  return nullptr;
}

/// Starts MPI under a watchdog. MPI waits for every process of the job, so one that never runs twintrack would hang it.
void start_in_time(int& index, int& count, std::uint64_t seconds, int failure_status) {
  std::promise<void> started;
  const std::jthread watchdog([=, done = started.get_future()] {
    if (done.wait_for(std::chrono::seconds(seconds)) == std::future_status::ready) return;
    io::note(
        fmt::format("error: MPI has not started within TWINTRACK_MPI_START_SECONDS = {}; if not every rank runs "
                    "twintrack, give --no-mpi",
                    seconds));
    _exit(failure_status);
  });
  transport->start(index, count);
  started.set_value();
}

}  // namespace

Ranks Ranks::join(const std::string& output, MpiUse use, std::uint64_t start_seconds, int failure_status) {
  Ranks ranks;
  ranks.seat_ = launcher::seat();
  if (use == MpiUse::kNever || !launcher::started_others()) return ranks;
  if (use == MpiUse::kWhereSafe && !launcher::started_this_command()) return ranks;
  std::string reason;
  transport = load_transport(reason);
  if (transport == nullptr) {
    if (use == MpiUse::kAlways) throw DeviceError("--mpi was given, but " + reason);
    io::note(reason + ", so each process tracks all of its events alone; --no-mpi says that this is meant");
    return ranks;
  }
  int index = 0, count = 1;
  start_in_time(index, count, start_seconds, failure_status);
  rank_label = fmt::format(" in rank {} of {} on {}", index, count, io::node_name());
  if (count == 1) {
    ranks.leave();
    if (use == MpiUse::kAlways && launcher::surely_started_others()) {
      throw DeviceError(
          "--mpi was given, but MPI sees only this one of the launcher's processes; start twintrack with the "
          "launcher of the MPI that it was built with");
    }
    io::note("MPI sees only this process, which tracks all of its events alone; is the launcher from another MPI?");
    return ranks;
  }
  ranks.index_ = index;
  ranks.count_ = count;
  const std::vector<std::string> nodes = ranks.exchange(io::node_name());
  ranks.seat_.index = std::count(nodes.begin(), nodes.begin() + index, nodes[index]);
  ranks.seat_.count = std::ranges::count(nodes, nodes[index]);

  const std::vector<std::string> outputs = ranks.exchange(io::real_path(output));
  const std::size_t distinct = std::set(outputs.begin(), outputs.end()).size();
  if (distinct == ranks.count()) {
    ranks.leave();
  } else if (distinct > 1 && ranks.is_first()) {
    io::refuse("{} ranks name {} outputs; give all the same one, or each its own", count, distinct);
  }
  return ranks;
}

std::vector<io::Bytes> Ranks::exchange_bytes(const io::Bytes& message) const {
  if (count_ == 1) return {message};
  std::vector<io::Bytes> all;
  transport->exchange(message, all);
  return all;
}

void Ranks::leave() {
  meet();  // Open MPI can hang if one rank aborts while another is finishing
  if (transport != nullptr) transport->finish();
  transport = nullptr;
  rank_label.clear();
  index_ = 0;
  count_ = 1;
}

const char* rank_in_messages() { return rank_label.c_str(); }

void abort_all_ranks(int status) {
  if (transport != nullptr) transport->abort(status);
}

}  // namespace twintrack
