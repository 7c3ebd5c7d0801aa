#include "reference_cpu/executor/work_accounts.hpp"

#include "shared/core/errors.hpp"

namespace twintrack {

std::vector<WorkAccount> open_accounts(const WorkLimit& limit, const BatchView& batch) {
  std::vector<WorkAccount> accounts;
  accounts.reserve(batch.size());
  for (std::size_t e = 0; e < batch.size(); ++e) {
    accounts.push_back({0, limit.steps_per_hit * (batch.hits_of(e) + WorkLimit::kSpareHits)});
  }
  return accounts;
}

Steps item_limit_of(const WorkLimit& limit) {
  return (limit.steps_per_hit * WorkLimit::kHitsOfOneItem / kPortion + 1) * kPortion;
}

void check_verdict(const Index* verdict, const std::vector<std::string>& stages) {
  if (verdict[Ledger::kHalt] == Ledger::kBadHits) throw BadHits();
  if (verdict[Ledger::kHalt] < Ledger::kFirstStage) return;
  throw TooMuchWork(verdict[Ledger::kEvent], "its hits are too dense for these settings: stage " +
                                                 stages.at(verdict[Ledger::kHalt] - Ledger::kFirstStage) +
                                                 " passes the limit on combinatorial work; raise the setting " +
                                                 std::string(WorkLimit::kName));
}

}  // namespace twintrack
