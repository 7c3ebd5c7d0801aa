// Checks a backend against the golden checksums that are compiled in from data/golden/selftest.txt.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "reference_cpu/executor/stream.hpp"
#include "validation/selftest/findings.hpp"
#include "validation/verdict/checklist.hpp"

namespace twintrack::selftest {

struct Subject {
  std::string name;
  std::function<Examination()> examine;
  std::function<std::unique_ptr<Backend>()> open_backend;
};

/// Runs the checks. The first subject must be the reference, whose values show where another's arithmetic goes wrong.
std::vector<verdict::Check> run_checks(const std::vector<Subject>& subjects);

/// The golden file that is compiled in. It changes whenever a method's results do.
std::string_view golden_text();

/// A new text for the golden file.
std::string record_golden(const Subject& subject);

}  // namespace twintrack::selftest
