#include "reference_cpu/executor/method_definition.hpp"
#include "reference_cpu/serial_executor.hpp"
#include "shared/finding/gbts/pipeline.hpp"

template void twintrack::run_method(reference::SerialExecutor&, const Job&, const gbts::Settings&, const BatchView&);
