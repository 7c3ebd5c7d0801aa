#include <malloc.h>

#include <filesystem>

#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "io/base/messages.hpp"
#include "io/base/pending_file.hpp"
#include "runtime/scheduling/batching.hpp"

namespace twintrack::cli {

ExitStatus import_command(const ImportArguments& arguments) {
  io::ImportOptions options = arguments.options;
  std::vector<std::string> inputs = io::inputs_of(options);
  std::uint64_t total_bytes = 0;
  for (const std::string& path : inputs) {
    std::error_code unknown_size;
    const std::uintmax_t bytes = std::filesystem::file_size(path, unknown_size);
    if (!unknown_size) total_bytes += bytes;
  }
  inputs.push_back(arguments.detector);
  io::check_outputs({arguments.output}, inputs);

  options.threads = allowed_cores().size();
  // Let each block reuse the memory of the one before. Returning it to the system in between costs a fifth of the time.
  mallopt(M_MMAP_THRESHOLD, 1 << 22);
  mallopt(M_TRIM_THRESHOLD, 1 << 25);

  Progress progress("import", total_bytes);
  options.count_bytes = [&](std::uint64_t bytes) { progress.advance(bytes); };
  const io::Description description = io::load_description(arguments.detector);
  io::check_outputs({arguments.output}, description.table_files());
  const io::ImportSummary summary = io::import_csv(description, options, arguments.output);
  progress.erase();
  for (const std::string& message : summary.notes) note(message);
  fmt::print("{}: {} in {}, Bz = {} T{}\n", arguments.output, io::counted(summary.hits, "hit"),
             io::counted(summary.events, "event"), options.field.value_or(description.detector.field),
             options.conditions.empty() ? "" : " where --conditions gives none");
  return kDone;
}

}  // namespace twintrack::cli
