#include "validation/diff/diff.hpp"

#include <fmt/core.h>

#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "io/base/pending_file.hpp"
#include "io/hdf5/input.hpp"

namespace twintrack::cli {

ExitStatus diff_command(const DiffArguments& arguments) {
  io::check_outputs({arguments.json}, io::hdf5::with_linked_files({arguments.a, arguments.b}));
  const diff::Comparison comparison = diff::compare_files(arguments.a, arguments.b, arguments.ulp);
  say(diff::to_text(comparison));
  save_text(arguments.json, diff::to_json(comparison));
  return comparison.passes() ? kDone : kDifferent;
}

}  // namespace twintrack::cli
