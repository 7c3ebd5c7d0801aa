#include "apps/cli/address_space.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <string_view>

#include "apps/cli/commands.hpp"
#include "io/base/pending_file.hpp"

namespace twintrack::cli {
namespace {

void end_if_addresses_ran_out(int /*signal*/) {
  // An allocation may have failed while another thread briefly held 128 MiB to open an arena of malloc.
  constexpr std::size_t kRoomToGoOn = 192U << 20U;  // [bytes]
  if (mmap(nullptr, kRoomToGoOn, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED) return;
  constexpr std::string_view kMessage = "twintrack: error: out of host memory; raise the job's limit (ulimit -v)\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  io::remove_pending_files();
  _exit(kNoResources);
}

}  // namespace

void mind_address_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return;
  // Each of malloc's arenas reserves 64 MiB, so this many take an eighth of the limit.
  mallopt(M_ARENA_MAX, static_cast<int>(std::clamp<rlim_t>(limit.rlim_cur >> 29U, 1, 64)));
  struct sigaction action{};
  action.sa_handler = end_if_addresses_ran_out;
  action.sa_flags = SA_RESETHAND;
  // LLVM's runtime aborts when some of its allocations fail, and uses the null pointer from others.
  for (const int signal : {SIGABRT, SIGSEGV}) sigaction(signal, &action, nullptr);
}

}  // namespace twintrack::cli
