#include "offload/device.hpp"
#include "reference_cpu/executor/method_definition.hpp"
#include "shared/finding/gbts/pipeline.hpp"

template void twintrack::run_method(offload::Executor&, const Job&, const gbts::Settings&, const BatchView&);
