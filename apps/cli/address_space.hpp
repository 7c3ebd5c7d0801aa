// Copes with `ulimit -v`, which is how some batch systems limit a job's memory.
#pragma once

namespace twintrack::cli {

/// Under such a limit, keeps malloc from reserving most of it, and turns a crash of OpenMP's runtime for lack of a
/// thread or of memory into the usual exit for missing resources. Call it before any thread starts.
void mind_address_limit();

}  // namespace twintrack::cli
