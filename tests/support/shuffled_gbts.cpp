#include "shared/gbts/pipeline.hpp"
#include "shared/run/method_definition.hpp"
#include "tests/support/shuffled_device.hpp"

template void twintrack::run_method(test::ShuffledExecutor&, const Job&, const gbts::Settings&, const Batch&);
