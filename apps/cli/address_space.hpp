// Runs under `ulimit -v`, which is how some batch systems limit a job's memory.
#pragma once

namespace twintrack::cli {

/// Under such a limit, keeps malloc from reserving most of it. And where OpenMP's runtime aborts for lack of a thread
/// or of memory, ends the command as any lack of resources does. Call it before any thread starts.
void mind_address_limit();

}  // namespace twintrack::cli
