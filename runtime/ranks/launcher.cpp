#include "runtime/ranks/launcher.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <initializer_list>
#include <optional>
#include <string>

namespace twintrack::launcher {
namespace {

/// Of the first variable that is set. Open MPI's come before Slurm's, as mpirun may run inside a job step.
std::optional<std::size_t> number(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    if (const char* const text = std::getenv(variable)) return std::strtoul(text, nullptr, 10);
  }
  return std::nullopt;
}

/// Each with a space before it.
std::string own_arguments() {
  std::ifstream words("/proc/self/cmdline");
  std::string word, line;
  std::getline(words, word, '\0');
  while (std::getline(words, word, '\0')) line.append(" ").append(word);
  return line;
}

std::string parent_program() {
  std::string name;
  std::getline(std::ifstream(fmt::format("/proc/{}/comm", getppid())), name);
  return name;
}

}  // namespace

bool started_others() {
  const auto count = number({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"});
  return count ? *count > 1 : number({"PMIX_RANK"}).has_value();
}

bool offers_mpi() { return number({"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"}).has_value(); }

bool started_this_command() {
  if (const char* const launched = std::getenv("OMPI_ARGV")) {
    // A wrapper that is handed the command, such as a profiler, does no harm. A line of shell may do anything.
    const std::string line = std::string(" ") + launched, own = own_arguments();
    return number({"OMPI_NUM_APP_CTX"}).value_or(1) == 1 && line.ends_with(own) &&
           line.find_first_of(";&|$\n") >= line.size() - own.size();
  }
  const std::string parent = parent_program();
  return std::ranges::any_of(
      std::initializer_list<const char*>{"slurmstepd", "hydra_pmi_proxy", "prterun", "prted", "palsd", "flux-shell"},
      [&](const char* name) { return parent.starts_with(name); });
}

offload::NodeSeat seat() {
  const std::size_t index = number({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"}).value_or(0);
  const std::size_t count =
      number({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "SLURM_STEP_TASKS_PER_NODE"}).value_or(1);
  return started_others() ? offload::NodeSeat{index, std::max(count, index + 1)} : offload::NodeSeat{};
}

}  // namespace twintrack::launcher
