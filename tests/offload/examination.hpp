#pragma once

#include <boost/test/unit_test.hpp>
#include <string>

#include "validation/selftest/devices.hpp"

namespace twintrack::test {

/// Checks that nothing was found at fault, and that the arithmetic has the bits of the reference.
inline void check_examination(const std::string& device, const selftest::Examination& examination) {
  static const Table expected = selftest::examine_reference().arithmetic;
  BOOST_TEST(examination.findings.size() == 7U);
  for (const selftest::Finding& finding : examination.findings) {
    BOOST_CHECK_MESSAGE(finding.failure.empty(), device << ": " << finding.failure);
  }
  for (const Column& column : expected.columns) {
    BOOST_CHECK_MESSAGE(column == examination.arithmetic[column.name], device << ": " << column.name);
  }
}

}  // namespace twintrack::test
