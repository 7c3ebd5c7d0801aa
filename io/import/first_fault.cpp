#include "io/import/first_fault.hpp"

#include "shared/core/errors.hpp"

namespace twintrack::io {

void FirstFault::report(const ImportStep& step, std::exception_ptr fault) {
  const std::scoped_lock lock(mutex_);
  if (fault_ && step_ <= step) return;
  step_ = step;
  fault_ = std::move(fault);
}

void FirstFault::report(const ImportStep& step, const std::string& message) {
  report(step, std::make_exception_ptr(InputError(message)));
}

bool FirstFault::precedes(const ImportStep& step) const {
  const std::scoped_lock lock(mutex_);
  return fault_ && step_ < step;
}

CsvRow::MarkListener FirstFault::mark_listener(std::size_t file) {
  return [this, file](char mark, std::uint64_t line, std::string fault) {
    const std::scoped_lock lock(mutex_);
    auto& [point, comma] = marks_[file];
    FirstUse& use = mark == '.' ? point : comma;
    if (line < use.line) use = {line, std::move(fault)};
    const FirstUse& later = point.line > comma.line ? point : comma;
    if (!later.fault.empty()) report({file, later.line, ImportStep::kDecimalMark}, later.fault);
  };
}

void FirstFault::rethrow() const {
  const std::scoped_lock lock(mutex_);
  if (fault_) std::rethrow_exception(fault_);
}

}  // namespace twintrack::io
