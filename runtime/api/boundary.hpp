// Guards the public interface: keeps the caller's floating-point modes out, and turns internal errors into public ones.
#pragma once

#include <cfenv>
#include <cfloat>
#include <system_error>

#include "shared/core/errors.hpp"
#include "twintrack/twintrack.hpp"

// CMake refuses or undoes the unsafe compiler flags that it knows of. These checks catch the rest.
#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || FLT_EVAL_METHOD != 0
#error "twintrack needs IEEE 754 arithmetic for its bit identity: build it without fast-math and -mfpmath=387"
#endif
static_assert(sizeof(1.0) == 8, "-fsingle-precision-constant breaks twintrack's bit identity");

namespace twintrack::api {

/// Sets the floating-point modes for its lifetime, also for threads that start meanwhile. The default modes round to
/// nearest, keep denormals and mask traps, whereas a program that is linked with -ffast-math flushes denormals to zero.
class ScopedArithmetic {
 public:
  explicit ScopedArithmetic(const std::fenv_t* modes = FE_DFL_ENV) {
    std::fegetenv(&earlier_);
    std::fesetenv(modes);
  }
  ScopedArithmetic(const ScopedArithmetic&) = delete;
  ScopedArithmetic& operator=(const ScopedArithmetic&) = delete;
  ~ScopedArithmetic() { std::fesetenv(&earlier_); }

 private:
  std::fenv_t earlier_{};
};

inline constexpr const char* kNoThread =
    "the system starts no further thread; raise the job's limits on memory and processes (ulimit -v, ulimit -u), or "
    "ask for fewer streams and OpenMP threads";

inline bool is_lack_of_threads(const std::exception& error) {
  const auto* const of_system = dynamic_cast<const std::system_error*>(&error);
  return of_system != nullptr && of_system->code() == std::errc::resource_unavailable_try_again;
}

/// Runs the body of a public function with the default floating-point modes, and translates its exceptions.
template <class Body>
auto guarded(const Body& body) {
  const ScopedArithmetic arithmetic;
  try {
    return body();
  } catch (const InputError& error) {
    throw v1::InputError(error.what());
  } catch (const DeviceError& error) {
    throw v1::DeviceError(error.what());
  } catch (const OutOfMemory& error) {
    throw v1::DeviceError(error.what());
  } catch (const std::system_error& error) {
    if (is_lack_of_threads(error)) throw v1::DeviceError(kNoThread);
    throw;
  }
}

}  // namespace twintrack::api
