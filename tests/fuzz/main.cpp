// libFuzzer's entry points. Usage: fuzz --target=NAME --folder=FOLDER [libFuzzer's options]
// The seeds go to FOLDER/corpus. libFuzzer ignores options with two dashes, and hands them on to its child processes.
#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <random>
#include <span>

#include "shared/core/errors.hpp"
#include "tests/fuzz/target.hpp"

namespace twintrack::fuzz {
namespace {

std::string target_name, folder;
Target target;

std::string option(std::span<char*> arguments, std::string_view prefix) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(prefix)) return std::string(argument.substr(prefix.size()));
  }
  throw InputError(
      "usage: fuzz --target=csv|acts|toml|geometry|tables|hdf5|checkpoint|hepmc --folder=FOLDER [libFuzzer's options]");
}

void start(std::span<char*> arguments) {
  target_name = option(arguments, "--target=");
  folder = option(arguments, "--folder=");
  const std::map<std::string, Target (*)()> targets{{"csv", csv_target},
                                                    {"acts", acts_target},
                                                    {"toml", toml_target},
                                                    {"geometry", geometry_target},
                                                    {"tables", tables_target},
                                                    {"hdf5", hdf5_target},
                                                    {"checkpoint", checkpoint_target},
                                                    {"hepmc", hepmc_target}};
  std::filesystem::create_directories(scratch("corpus"));
  target = targets.at(target_name)();
  int count = 0;
  for (const std::string& seed : target.seeds()) {
    target.run(seed);  // a seed that is refused would leave the code behind the refusal untried
    write_file(scratch("corpus/seed-" + std::to_string(count++)), seed);
  }
}

}  // namespace

std::string scratch(std::string_view name) { return folder + "/" + std::string(name); }

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  start({*argv, static_cast<std::size_t>(*argc)});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    target.run({reinterpret_cast<const char*>(data), size});
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the right answer to bad input
  }
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

/// An HDF5 file is full of addresses, so its bytes must stay in place. Most of them are unused zeros.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  constexpr std::size_t kWindow = 8;
  if (target_name != "hdf5" || size <= kWindow) return LLVMFuzzerMutate(data, size, max_size);
  std::minstd_rand random(seed);
  std::uint8_t* window = data;
  for (int attempt = 0; attempt < 8; ++attempt) {
    window = data + random() % (size - kWindow);
    if (std::any_of(window, window + kWindow, [](std::uint8_t byte) { return byte != 0; })) break;
  }
  LLVMFuzzerMutate(window, kWindow, kWindow);
  return size;
}

}  // namespace twintrack::fuzz
