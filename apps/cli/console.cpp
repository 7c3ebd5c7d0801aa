#include "apps/cli/console.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "io/base/pending_file.hpp"
#include "offload/backend.hpp"

namespace twintrack::cli {
namespace {

bool is_standard_output_taken = false;

bool can_redraw_line() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Progress::Progress(std::string label, std::uint64_t total)
    : label_(std::move(label)), total_(total), enabled_(total > 0 && can_redraw_line()) {}

void Progress::advance(std::uint64_t amount) {
  constexpr std::size_t kCells = 24;
  constexpr double kInterval = 0.1;  // [s]
  done_ = std::min(done_ + amount, total_);
  if (!enabled_ || done_ == 0) return;
  const double seconds = elapsed_.seconds();
  if (seconds < next_drawing_) return;
  next_drawing_ = seconds + kInterval;
  const double share = static_cast<double>(done_) / static_cast<double>(total_);
  const std::string line =
      fmt::format("{} [{:<{}}] {:3.0f}%, {:.0f} s left", label_, std::string(kCells * done_ / total_, '#'), kCells,
                  std::floor(100 * share), std::ceil(seconds / share - seconds));
  fmt::print(stderr, "\r{}\033[K", line.substr(0, terminal_columns() - 1));
  visible_ = true;
}

void Progress::erase() {
  if (std::exchange(visible_, false)) std::fputs("\r\033[K", stderr);
}

std::string describe_build() {
  return fmt::format("twintrack {} ({}; {}{})", TWINTRACK_VERSION, TWINTRACK_COMPILER,
                     offload::is_built() ? "reference and offload backends" : "reference backend only",
                     TWINTRACK_MPI != 0 ? "; MPI" : "");
}

void say(std::string_view text) { fmt::print(is_standard_output_taken ? stderr : stdout, "{}", text); }

void keep_standard_output_for_a_file() { is_standard_output_taken = true; }

void save_text(const std::string& path, std::string_view text) {
  if (path.empty()) return;
  std::fflush(stdout);  // the path may be /dev/stdout
  io::TextOutput file(path);
  file.write(text);
  file.commit();
}

}  // namespace twintrack::cli
