#include "reference_cpu/executor/method_definition.hpp"
#include "reference_cpu/serial_executor.hpp"
#include "shared/finding/ckf/pipeline.hpp"

template void twintrack::run_method(reference::SerialExecutor&, const Job&, const ckf::Settings&, const BatchView&);
