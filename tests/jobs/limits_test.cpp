// What a batch system grants a job, and what its launcher tells each process.
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <map>

#include "io/base/pending_file.hpp"
#include "reference_cpu/executor/job_memory.hpp"
#include "runtime/ranks/launcher.hpp"
#include "tests/jobs/fixture.hpp"

namespace {
std::string synced_kinds;
}

/// Takes the place of the C library's in this program.
extern "C" int fsync(int descriptor) {
  struct stat status{};
  fstat(descriptor, &status);
  synced_kinds += S_ISDIR(status.st_mode) ? " folder" : " file";
  if (access("synced", F_OK) == 0) synced_kinds += " (renamed)";
  return static_cast<int>(syscall(SYS_fsync, descriptor));
}

namespace twintrack::test {

BOOST_FIXTURE_TEST_CASE(an_output_reaches_the_disk_before_its_name_and_then_the_name_does, InShell) {
  synced_kinds.clear();
  io::PendingFile("synced").commit();
  BOOST_TEST(synced_kinds == " file folder (renamed)");
}

BOOST_FIXTURE_TEST_CASE(the_memory_of_a_job_is_the_lowest_limit_above_it, InShell) {
  const std::size_t machine = job_memory_bytes(".");
  shell("mkdir -p proc/self sys/fs/cgroup/job/step/task sys/fs/cgroup/memory/job sys/fs/cgroup/other");
  write("proc/self/cgroup", "0::/job/step/task\n");
  write("sys/fs/cgroup/job/step/task/memory.max", "max\n");
  write("sys/fs/cgroup/other/memory.max", "1000\n");
  BOOST_TEST(job_memory_bytes(".") == machine);
  write("sys/fs/cgroup/job/memory.max", "5000000\n");
  write("sys/fs/cgroup/job/step/memory.max", "7000000\n");
  BOOST_TEST(job_memory_bytes(".") == 5'000'000U);

  write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/job\n0::/\n");
  write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "9223372036854771712\n");
  BOOST_TEST(job_memory_bytes(".") == machine);
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "3000000\n");
  BOOST_TEST(job_memory_bytes(".") == 3'000'000U);
}

#ifndef TWINTRACK_SANITIZE
BOOST_FIXTURE_TEST_CASE(a_thread_that_cannot_start_is_a_lack_of_resources, WithJob) {
  // Each thread's stack takes 1 GB of addresses. Some of the streams start in the second case.
  for (const std::string& run : {"ulimit -v 900000; " + kRun, "ulimit -v 20000000; " + kSerialRun + "--streams 40",
                                 "ulimit -v 20000000; " + kRun + "--streams 40"}) {
    check_contains(shell("ulimit -s 1000000; " + run, 3), "the system starts no further thread");
    BOOST_TEST(listing() == "events.h5 expected.h5");
  }
}

#ifdef TWINTRACK_STAND_INS
BOOST_FIXTURE_TEST_CASE(so_is_one_of_llvm_which_aborts, WithJob) {
  // The limit rises until the run fits, and each run before must end with status 3.
  const std::string said =
      shell("for kb in $(seq 200000 5000 4000000); do (ulimit -v $kb; OMP_NUM_THREADS=2 OMP_STACKSIZE=60M " + kRun +
            "--device host --no-checkpoint); status=$?; [ $status = 3 ] || exit $status; done");
  check_contains(said, "OMP: Error");
  check_contains(said, "raise the job's limit (ulimit -v)");
  BOOST_TEST(listing().find("partial") == std::string::npos);
}
#endif
#endif

#ifdef TWINTRACK_STAND_INS
BOOST_FIXTURE_TEST_CASE(omp_num_threads_limits_the_host_device, WithJob) {
  // With room for the stack of only one more of OpenMP's threads, a second one would end the run.
  shell("ulimit -v 8000000; OMP_STACKSIZE=4G OMP_NUM_THREADS=1 " + kRun + "--device host --timing timing.json");
  BOOST_TEST(timing()["streams"] == 2);
  check_tracks_are_expected();
}
#endif

BOOST_AUTO_TEST_CASE(every_launcher_seats_its_ranks) {
  using Variables = std::map<const char*, const char*>;
  for (const Variables& variables :
       {Variables{{"PALS_RANKID", "6"}, {"PALS_LOCAL_RANKID", "2"}, {"PALS_LOCAL_SIZE", "4"}},
        {{"PMI_RANK", "6"},
         {"PMI_SIZE", "8"},
         {"PMI_LOCAL_RANK", "2"},
         {"PMI_LOCAL_SIZE", "4"},
         {"SLURM_LOCALID", "0"}},
        {{"PMI_RANK", "6"}, {"PMI_SIZE", "8"}, {"MPI_LOCALRANKID", "2"}, {"MPI_LOCALNRANKS", "4"}},
        {{"PMIX_RANK", "6"},
         {"SLURM_STEP_NUM_TASKS", "8"},
         {"SLURM_LOCALID", "2"},
         {"SLURM_STEP_TASKS_PER_NODE", "4(x2)"}}}) {
    for (const auto& [name, value] : variables) setenv(name, value, 1);
    BOOST_TEST((launcher::started_others() && launcher::offers_mpi()));
    BOOST_TEST(launcher::seat().index == 2U);
    BOOST_TEST(launcher::seat().count == 4U);
    for (const auto& [name, value] : variables) unsetenv(name);
  }
  BOOST_TEST(!launcher::started_others());
}

}  // namespace twintrack::test
