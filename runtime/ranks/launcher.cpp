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

/// Returns the value of the first of these environment variables that is set. Callers list Slurm's last, as another
/// launcher may run inside a job step.
std::optional<std::size_t> number(std::initializer_list<const char*> variables) {
  for (const char* variable : variables) {
    if (const char* const text = std::getenv(variable)) return std::strtoul(text, nullptr, 10);
  }
  return std::nullopt;
}

/// Returns this process's command-line arguments, each with a space before it.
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

std::optional<std::size_t> process_count() {
  return number({"OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "PMI_SIZE", "FLUX_JOB_SIZE"});
}

/// Returns this process's rank, which only a launcher that offers MPI sets.
std::optional<std::size_t> mpi_rank() {
  return number(
      {"OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PALS_RANKID", "FLUX_TASK_RANK"});
}

}  // namespace

bool surely_started_others() {
  if (const auto count = process_count()) return *count > 1;
  return mpi_rank().value_or(0) > 0 || number({"PALS_LOCAL_SIZE", "SLURM_STEP_NUM_TASKS"}).value_or(1) > 1;
}

bool started_others() {
  if (surely_started_others()) return true;
  // PMIx and Cray's PALS do not tell the first rank whether there are ranks on other nodes.
  return !process_count() && mpi_rank() && (number({"PALS_RANKID"}) || !number({"SLURM_STEP_NUM_TASKS"}));
}

bool offers_mpi() { return mpi_rank() || process_count(); }

bool started_this_command() {
  if (const char* const launched = std::getenv("OMPI_ARGV")) {
    // A wrapper that runs the command, such as a profiler, is safe. A shell line may run it any number of times.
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
  const std::size_t index = number({"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                    "PALS_LOCAL_RANKID", "PMI_LOCAL_RANK", "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"})
                                .value_or(0);
  const std::size_t count = number({"OMPI_COMM_WORLD_LOCAL_SIZE", "MV2_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                    "PALS_LOCAL_SIZE", "PMI_LOCAL_SIZE", "SLURM_STEP_TASKS_PER_NODE"})
                                .value_or(1);
  return started_others() || index > 0 ? offload::NodeSeat{index, std::max(count, index + 1)} : offload::NodeSeat{};
}

}  // namespace twintrack::launcher
