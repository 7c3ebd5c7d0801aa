// Stops with a message on a processor that would otherwise die of an illegal instruction.
#ifdef TWINTRACK_NEEDS_X86_64_V3

#include <unistd.h>

#include <cstdio>

namespace {

// This function is compiled for the oldest x86-64, runs before all other static initialisers, and calls only libc.
__attribute__((constructor(101), target("arch=x86-64"))) void check_processor() {
  __builtin_cpu_init();
  if (__builtin_cpu_supports("x86-64-v3")) return;
  std::fputs(
      "twintrack: error: this build needs an x86-64-v3 processor (AVX2 and FMA). Configure with "
      "-DTWINTRACK_PORTABLE=ON and rebuild; the results are the same.\n",
      stderr);
  _exit(3);  // the command's exit status for any missing resource
}

}  // namespace

#endif
