#include "io/hdf5/library_guard.hpp"

#include <array>
#include <atomic>
#include <cmath>
#include <csignal>
#include <ctime>
#include <vector>

namespace twintrack::io::hdf5 {
namespace {

constexpr std::array kCrashSignals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
constexpr int kOverrunSignal = SIGVTALRM;

using CurrentCall = std::atomic<const LibraryCall*>;

FaultHandler fault_handler = nullptr;
std::array<struct sigaction, NSIG> earlier_actions;
thread_local CurrentCall current_call = nullptr;

/// A thread's timer, and a stack for the handler to run on when endless recursion has used up the thread's own.
class ThreadWatch {
 public:
  ThreadWatch() {
    sigevent event{};
    event.sigev_notify = SIGEV_SIGNAL;
    event.sigev_signo = kOverrunSignal;
    event.sigev_value.sival_ptr = &current_call;  // any thread may get the signal
    has_timer_ = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer_) == 0;
    stack_t stack{};
    if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
    stack_.resize(1U << 16U);
    stack = {.ss_sp = stack_.data(), .ss_flags = 0, .ss_size = stack_.size()};
    sigaltstack(&stack, nullptr);
  }
  ~ThreadWatch() {
    if (has_timer_) timer_delete(timer_);
    const stack_t none{.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
    if (!stack_.empty()) sigaltstack(&none, nullptr);
  }
  ThreadWatch(const ThreadWatch&) = delete;
  ThreadWatch& operator=(const ThreadWatch&) = delete;

  /// 0 stops the timer.
  static void allow(double seconds) {
    thread_local const ThreadWatch watch;
    itimerspec time{};
    time.it_value.tv_sec = static_cast<std::time_t>(seconds);
    time.it_value.tv_nsec = static_cast<long>((seconds - std::floor(seconds)) * 1e9);
    if (watch.has_timer_) timer_settime(watch.timer_, 0, &time, nullptr);
  }

 private:
  timer_t timer_{};
  bool has_timer_ = false;
  std::vector<char> stack_;
};

void on_signal(int number, siginfo_t* info, void* /*context*/) {
  if (number != kOverrunSignal) {
    report_crash_in_library_call();
  } else if (info->si_code == SI_TIMER) {
    const LibraryCall* call = static_cast<const CurrentCall*>(info->si_value.sival_ptr)->load();
    if (call != nullptr) fault_handler(call->subject(), "the HDF5 library does not finish reading it");
    return;
  }
  sigaction(number, &earlier_actions[number], nullptr);
  if (info->si_code <= 0) raise(number);  // a fault of the processor comes again by itself
}

}  // namespace

void guard_library_calls(FaultHandler handler) {
  fault_handler = handler;
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  for (const int number : kCrashSignals) sigaction(number, &action, &earlier_actions[number]);
  sigaction(kOverrunSignal, &action, &earlier_actions[kOverrunSignal]);
}

void report_crash_in_library_call() {
  if (const LibraryCall* call = current_call) fault_handler(call->subject(), "the HDF5 library crashed on it");
}

LibraryCall::LibraryCall(const std::string& subject, double most_seconds)
    : subject_(subject.c_str()), most_seconds_(most_seconds) {
  if (fault_handler == nullptr) return;
  ThreadWatch::allow(most_seconds_);
  outer_ = current_call.exchange(this);
}

LibraryCall::~LibraryCall() {
  if (fault_handler == nullptr) return;
  current_call = outer_;
  ThreadWatch::allow(outer_ != nullptr ? outer_->most_seconds_ : 0);
}

}  // namespace twintrack::io::hdf5
