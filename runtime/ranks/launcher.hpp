// What mpirun, srun or another launcher tells a process through its environment.
#pragma once

#include "offload/backend.hpp"

namespace twintrack::launcher {

/// Whether this process may be one of several.
bool started_others();
bool surely_started_others();
/// Whether the launcher can connect its processes through MPI. Plain srun cannot.
bool offers_mpi();
/// Whether every launched process runs this command exactly once. Only then is it safe to start MPI unasked: MPI's
/// start waits for all processes and works only once, whereas a script may call twintrack in some ranks or many times.
bool started_this_command();

offload::NodeSeat seat();

}  // namespace twintrack::launcher
