// What mpirun, srun or another launcher tells a process through its environment.
#pragma once

#include "offload/backend.hpp"

namespace twintrack::launcher {

/// Whether this process may be one of several.
bool started_others();
bool surely_started_others();
/// Whether it can connect them. Plain srun cannot.
bool offers_mpi();
/// Whether each of them runs this command, once. Only then is it safe to start MPI unasked: that waits for all, and
/// works only once, whereas a script may call twintrack in some ranks or many times.
bool started_this_command();

offload::NodeSeat seat();

}  // namespace twintrack::launcher
