// Loads the offload library and picks a device. Compiled without OpenMP.
#include <dlfcn.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <iterator>
#include <map>
#include <optional>
#include <string>

#include "offload/backend.hpp"
#include "offload/loader/unusable_cards.hpp"
#include "offload/plugin.hpp"
#include "shared/core/errors.hpp"

namespace twintrack::offload {
namespace {

/// Opens the offload library. It also looks beside libtwintrack, because a program that wraps dlopen, as
/// AddressSanitizer does, hides that library's search path.
void* open_library() {
  static constexpr char kName[] = "libtwintrack_offload.so";
  Dl_info self{};
  std::filesystem::path beside;
  if (dladdr(kName, &self) != 0) beside = std::filesystem::path(self.dli_fname).replace_filename(kName);
  void* const library = dlopen(kName, RTLD_NOW | RTLD_LOCAL);
  std::error_code ignored;
  if (library != nullptr || !beside.is_absolute() || !std::filesystem::exists(beside, ignored)) return library;
  return dlopen(beside.c_str(), RTLD_NOW | RTLD_LOCAL);
}

const Plugin& plugin() {
  static const Plugin& loaded = *reinterpret_cast<const Plugin* (*)()>(find_function(kPluginSymbol))();
  return loaded;
}

/// Returns the GPU number in `choice`, or nothing for "auto", "host" and "gpu".
std::optional<std::size_t> numbered_gpu(std::string_view choice) {
  if (choice == "auto" || choice == "host" || choice == "gpu") return std::nullopt;
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(choice.data(), choice.data() + choice.size(), number);
  if (error != std::errc{} || end != choice.data() + choice.size()) {
    throw InputError("unknown device '" + std::string(choice) + "': give auto, gpu, host or a GPU's number");
  }
  return number;
}

std::size_t count_gpus() { return std::ranges::count_if(list_devices(), &DeviceInfo::is_gpu); }

/// Opens one device. Where `choice` allows several, `turn` picks one of them.
std::unique_ptr<Backend> open_choice(std::string_view choice, std::size_t turn) {
  const std::optional<std::size_t> number = numbered_gpu(choice);
  const std::size_t gpus = count_gpus();
  if (choice == "host" || (choice == "auto" && gpus == 0)) {
    if (list_devices().back().is_gpu()) throw DeviceError("this build has no image for the host device");
    return plugin().open_backend(gpus + turn);
  }
  if (gpus == 0 || number.value_or(0) >= gpus) {
    std::string message = "no GPU is visible";
    if (gpus > 0)
      message = "there is no GPU " + std::string(choice) + " among the " + std::to_string(gpus) + " visible";
    const std::vector<std::string> causes = unusable_cards();
    message += causes.empty() ? " to this build, whose GPU images are: " TWINTRACK_GPU_IMAGES : " to this build";
    for (const std::string& cause : causes) message.append("; ").append(cause);
    throw DeviceError(message);
  }
  return plugin().open_backend(number.value_or(turn % gpus));
}

}  // namespace

bool is_built() { return TWINTRACK_OFFLOAD != 0; }

std::vector<DeviceInfo> list_devices() { return plugin().list_devices(); }

std::vector<std::string> unusable_cards() {
  const std::vector<DeviceInfo> offered = list_devices();
  std::vector<std::string> sentences = unusable_nvidia_cards(offered, TWINTRACK_GPU_IMAGES);
  std::ranges::move(unusable_amd_cards(offered, TWINTRACK_GPU_IMAGES), std::back_inserter(sentences));
  return sentences;
}

std::unique_ptr<Backend> open_backend(std::string_view choice) { return open_choice(choice, 0); }

std::vector<std::unique_ptr<Backend>> open_backends(std::string_view choices, NodeSeat seat) {
  std::vector<std::unique_ptr<Backend>> backends;
  if (choices == "all") {
    backends.push_back(open_choice("auto", seat.index));
    for (std::size_t gpu = seat.index + seat.count; gpu < count_gpus(); gpu += seat.count)
      backends.push_back(open_choice("gpu", gpu));
    return backends;
  }
  std::map<std::string_view, std::size_t> uses;
  for (std::size_t start = 0; start <= choices.size();) {
    const std::string_view choice = choices.substr(start, choices.find(',', start) - start);
    backends.push_back(open_choice(choice, seat.index + seat.count * uses[choice]++));
    start += choice.size() + 1;
  }
  return backends;
}

void* find_function(const char* name) {
  if (!is_built()) {
    throw DeviceError(
        "this build has the serial reference alone; use --backend reference, or build with TWINTRACK_OFFLOAD");
  }
  void* const library = open_library();
  void* const function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) {
    throw DeviceError(std::string("cannot load the offload library: ") + dlerror() +
                      ". On a machine without LLVM, use a folder made by scripts/bundle");
  }
  return function;
}

}  // namespace twintrack::offload
