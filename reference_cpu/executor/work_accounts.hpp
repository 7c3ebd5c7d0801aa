// The host's side of the work limit: opens an account for each event of a batch, and checks whether one was refused.
#pragma once

#include <string>
#include <vector>

#include "shared/core/ledger.hpp"
#include "shared/core/work_limit.hpp"
#include "shared/event/batch_view.hpp"

namespace twintrack {

std::vector<WorkAccount> open_accounts(const WorkLimit& limit, const BatchView& batch);
/// Returns the value for Ledger::item_limit.
Steps item_limit_of(const WorkLimit& limit);

/// Throws BadHits or TooMuchWork if the words of `verdict`, in host memory, hold a refusal.
void check_verdict(const Index* verdict, const std::vector<std::string>& stages);

}  // namespace twintrack
