#include "cli/job/ranks.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "cli/console.hpp"
#include "cli/mpi/transport.hpp"
#include "io/base/messages.hpp"

namespace twintrack::cli {
namespace {

/// Set while MPI runs, which is a state of the whole process.
const mpi::Transport* transport = nullptr;
std::string rank_label;

long launcher_number(const char* variable) {
  const char* const text = std::getenv(variable);
  return text != nullptr ? std::strtol(text, nullptr, 10) : 0;
}

/// Whether the launcher can connect the processes. Plain srun cannot.
bool launcher_offers_mpi() {
  return std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr || std::getenv("PMIX_RANK") != nullptr ||
         std::getenv("PMI_RANK") != nullptr;
}

/// Null, with the reason, if there is none.
const mpi::Transport* load_transport(std::string& reason) {
  if (TWINTRACK_MPI == 0 || !launcher_offers_mpi()) {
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

}  // namespace

bool launched_among_others() {
  // The innermost launcher counts: mpirun may run inside a step of Slurm's.
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const long count = launcher_number(variable); count > 0) return count > 1;
  }
  return std::getenv("PMIX_RANK") != nullptr;
}

Ranks Ranks::join(const std::string& output) {
  if (!launched_among_others()) return {};
  std::string reason;
  transport = load_transport(reason);
  if (transport == nullptr) {
    note(reason + ", so each process tracks all of its events alone; --no-mpi says that this is meant");
    return {};
  }
  int index = 0, count = 1;
  transport->start(index, count);
  rank_label = fmt::format(" in rank {} of {} on {}", index, count, node_name());
  if (count == 1 && std::getenv("PMIX_RANK") == nullptr)
    note("the launcher belongs to another MPI than this build's, so each process tracks all of its events alone");
  Ranks ranks;
  ranks.index_ = index;
  ranks.count_ = count;
  const std::vector<std::string> nodes = ranks.exchange(node_name());
  ranks.seat_.index = std::count(nodes.begin(), nodes.begin() + index, nodes[index]);
  ranks.seat_.count = std::ranges::count(nodes, nodes[index]);

  std::error_code ignored;
  const std::vector<std::string> outputs =
      ranks.exchange(std::filesystem::absolute(output, ignored).lexically_normal().string());
  const std::size_t distinct = std::set(outputs.begin(), outputs.end()).size();
  if (distinct == ranks.count()) {
    ranks.leave();
  } else if (distinct > 1 && ranks.is_first()) {
    io::refuse("{} ranks name {} outputs; give all the same one, or each its own", count, distinct);
  }
  return ranks;
}

void Ranks::send(std::size_t to, std::span<const std::byte> message) const {
  transport->send(static_cast<int>(to), message);
}

void Ranks::receive(std::size_t from, io::Bytes& message) const { transport->receive(static_cast<int>(from), message); }

io::Bytes Ranks::broadcast_bytes(io::Bytes message) const {
  if (!is_first()) receive(0, message);
  for (std::size_t rank = 1; is_first() && rank < count_; ++rank) send(rank, message);
  return message;
}

std::vector<io::Bytes> Ranks::gather_bytes(io::Bytes message) const {
  if (!is_first()) {
    send(0, message);
    return {};
  }
  std::vector<io::Bytes> messages(count_);
  messages[0] = std::move(message);
  for (std::size_t rank = 1; rank < count_; ++rank) receive(rank, messages[rank]);
  return messages;
}

void Ranks::leave() {
  meet();  // Open MPI can hang if one rank aborts while another is finishing
  if (transport != nullptr) transport->finish();
  transport = nullptr;
  rank_label.clear();
  index_ = 0;
  count_ = 1;
}

std::string node_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

const char* rank_in_messages() { return rank_label.c_str(); }

void abort_all_ranks(int status) {
  if (transport != nullptr) transport->abort(status);
}

}  // namespace twintrack::cli
