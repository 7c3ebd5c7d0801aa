// The host's side of the limit on work: it opens a batch's accounts, and reads the verdict.
#pragma once

#include <string>
#include <vector>

#include "shared/core/ledger.hpp"
#include "shared/core/work_limit.hpp"
#include "shared/event/batch_view.hpp"

namespace twintrack {

std::vector<WorkAccount> open_accounts(const WorkLimit& limit, const BatchView& batch);
/// For Ledger::item_limit.
Steps item_limit_of(const WorkLimit& limit);

/// Throws BadHits or TooMuchWork if the words of `verdict`, in host memory, hold a refusal.
void check_verdict(const Index* verdict, const std::vector<std::string>& stages);

}  // namespace twintrack
