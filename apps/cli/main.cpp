#include <cstdio>
#include <exception>
#include <new>

#include "apps/cli/address_space.hpp"
#include "apps/cli/commands.hpp"
#include "io/base/pending_file.hpp"
#include "runtime/api/boundary.hpp"
#include "runtime/ranks/ranks.hpp"
#include "shared/core/errors.hpp"

namespace {

int report_failure(int status, const char* message, const char* kind = "error") {
  std::fflush(stdout);
  std::fprintf(stderr, "twintrack: %s%s: %s\n", kind, twintrack::rank_in_messages(), message);
  twintrack::abort_all_ranks(status);
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace twintrack;
  io::remove_pending_files_on_signals();
  cli::mind_address_limit();
  try {
    const cli::ExitStatus status = cli::dispatch(argc, argv);
    return std::fflush(stdout) == 0 ? status : report_failure(cli::kBadInput, "cannot write to standard output");
  } catch (const InputError& error) {
    return report_failure(cli::kBadInput, error.what());
  } catch (const DeviceError& error) {
    return report_failure(cli::kNoResources, error.what());
  } catch (const v1::InputError& error) {
    return report_failure(cli::kBadInput, error.what());
  } catch (const v1::DeviceError& error) {
    return report_failure(cli::kNoResources, error.what());
  } catch (const OutOfMemory& error) {
    return report_failure(cli::kNoResources, error.what());
  } catch (const std::bad_alloc&) {
    return report_failure(cli::kNoResources, "out of host memory");
  } catch (const std::exception& error) {
    if (api::is_lack_of_threads(error)) return report_failure(cli::kNoResources, api::kNoThread);
    return report_failure(cli::kInternalError, error.what(), "internal error");
  }
}
