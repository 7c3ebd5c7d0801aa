#include "validation/selftest/selftest.hpp"

#include <fmt/core.h>

#include "apps/cli/choices.hpp"
#include "apps/cli/console.hpp"
#include "offload/backend.hpp"
#include "reference_cpu/backend.hpp"
#include "validation/selftest/devices.hpp"

namespace twintrack::cli {

ExitStatus selftest_command(const SelftestArguments& arguments) {
  io::check_outputs({arguments.junit, arguments.record}, {});
  std::vector<selftest::Subject> subjects{{"reference", selftest::examine_reference, reference::open_backend}};
  if (!arguments.record.empty()) {
    save_text(arguments.record, selftest::record_golden(subjects.front()));
    say(fmt::format("{}: recorded from the reference; nothing was checked\n", arguments.record));
    return kDone;
  }
  verdict::Checklist list{"twintrack selftest", {{"build", describe_build()}}};
  if (choose_backend(arguments.backend, arguments.device) == v1::Backend::kOffload) {
    refuse_host_in_place_of_gpu(arguments.device);
    const DeviceInfo device = offload::open_backend(arguments.device)->device();
    list.facts.emplace_back("device", device.name);
    if (arguments.device == "auto" && !device.is_gpu())
      list.warnings.emplace_back("no GPU was found, so none was tested");
    subjects.push_back({"offload", [device] { return selftest::examine_offload(device); },
                        [&] { return offload::open_backend(arguments.device); }});
  } else {
    list.facts.emplace_back("device", reference::open_backend()->device().name);
  }
  list.checks = selftest::run_checks(subjects);
  say(verdict::to_text(list));
  save_text(arguments.junit, verdict::to_junit(list));
  return list.passed() ? kDone : kDifferent;
}

}  // namespace twintrack::cli
