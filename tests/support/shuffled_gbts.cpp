// The two methods share a file, so that the kernels which they have in common are compiled once.
#include "reference_cpu/executor/method_definition.hpp"
#include "shared/finding/ckf/pipeline.hpp"
#include "tests/support/shuffled_device.hpp"

template void twintrack::run_method(test::ShuffledExecutor&, const Job&, const gbts::Settings&, const BatchView&);
template void twintrack::run_method(test::ShuffledExecutor&, const Job&, const ckf::Settings&, const BatchView&);
