// The arguments of a benchmark program.
#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <exception>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "io/base/messages.hpp"

namespace twintrack::benchmarks {

#ifdef TWINTRACK_CUDA_BASELINE
inline constexpr const char* kDevices = "reference|auto|gpu|host|N|cuda";
#else
inline constexpr const char* kDevices = "reference|auto|gpu|host|N";
#endif

struct Arguments {
  std::vector<std::string> positional;
  std::map<std::string, std::string> named;  ///< given as KEY=VALUE

  /// A list such as 1,10,100, or else 0 alone.
  std::vector<std::size_t> counts(const std::string& key) const {
    if (!named.contains(key)) return {0};
    std::vector<std::size_t> values;
    for (const std::string& part : io::split_list(named.at(key))) {
      if (part.empty() || part.size() > 7 || part.find_first_not_of("0123456789") != std::string::npos) {
        throw std::invalid_argument(key + " must be a list of whole numbers, such as 1,10");
      }
      values.push_back(std::stoul(part));
    }
    return values;
  }
};

/// Takes Google Benchmark's flags out of the arguments, lets `prepare` register benchmarks from the rest, and runs
/// them. There must be `count` positional ones, and `usage` must show each key as [KEY=...].
template <class Prepare>
int run_benchmarks(int argc, char** argv, std::size_t count, std::string_view usage, Prepare prepare) try {
  benchmark::Initialize(&argc, argv);
  Arguments arguments;
  for (const std::string& word : std::vector<std::string>(argv + 1, argv + argc)) {
    const std::size_t equals = word.find('=');
    if (equals != std::string::npos && usage.find("[" + word.substr(0, equals + 1)) != std::string::npos) {
      arguments.named[word.substr(0, equals)] = word.substr(equals + 1);
    } else {
      arguments.positional.push_back(word);
    }
  }
  if (arguments.positional.size() != count) {
    std::cerr << "usage: " << usage << " [--benchmark_...]\n";
    if (usage.find("DEVICE") != std::string_view::npos) std::cerr << "DEVICE is one of " << kDevices << '\n';
    return 2;
  }
  prepare(arguments);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::ClearRegisteredBenchmarks();  // while their devices still exist
  benchmark::Shutdown();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

}  // namespace twintrack::benchmarks
