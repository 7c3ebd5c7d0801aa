#include "reference_cpu/executor/method_definition.hpp"
#include "shared/finding/tpc/pipeline.hpp"
#include "tests/support/shuffled_device.hpp"

template void twintrack::run_method(test::ShuffledExecutor&, const Job&, const tpc::Settings&, const BatchView&);
