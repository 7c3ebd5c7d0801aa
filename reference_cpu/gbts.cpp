#include "reference_cpu/serial_executor.hpp"
#include "shared/gbts/pipeline.hpp"
#include "shared/run/method_definition.hpp"

template void twintrack::run_method(reference::SerialExecutor&, const Job&, const gbts::Settings&, const Batch&);
