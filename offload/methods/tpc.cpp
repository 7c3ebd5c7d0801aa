#include "offload/device.hpp"
#include "shared/run/method_definition.hpp"
#include "shared/tpc/pipeline.hpp"

template void twintrack::run_method(offload::Executor&, const Job&, const tpc::Settings&, const Batch&);
