#include "offload/device.hpp"
#include "shared/gbts/pipeline.hpp"
#include "shared/run/method_definition.hpp"

template void twintrack::run_method(offload::Executor&, const Job&, const gbts::Settings&, const Batch&);
