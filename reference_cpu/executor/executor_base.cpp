#include "reference_cpu/executor/executor_base.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "shared/event/track_row.hpp"

namespace twintrack {
namespace {

/// Extracts the type's name, without namespaces, from a `signature_of` text. Any other text is returned as it is.
std::string kernel_name(std::string_view signature) {
  constexpr std::string_view kLead = "T = ";
  const std::size_t lead = signature.find(kLead);
  if (lead == std::string_view::npos) return std::string(signature);
  signature.remove_prefix(lead + kLead.size());
  std::string name;
  for (const char letter : signature.substr(0, signature.find_first_of(";]"))) {
    if (letter != ':') {
      name += letter;
      continue;
    }
    while (!name.empty() && (std::isalnum(static_cast<unsigned char>(name.back())) != 0 || name.back() == '_')) {
      name.pop_back();
    }
  }
  return name;
}

}  // namespace

ExecutorBase::ExecutorBase(BlockSource& source, MemoryKind kind, MemoryBudget& budget, const StreamOptions& options,
                           const std::function<void()>& finish_work, std::shared_ptr<StagingPool> pool)
    : memory_(source),
      options_(options),
      arena_source_(options.allocator != nullptr ? *options.allocator : source, kind, options.log, finish_work),
      arena_(arena_source_, budget) {
  if (!options_.pool) options_.pool = std::move(pool);
}

void ExecutorBase::stage(std::string_view name) {
  log_stage();
  stages_.emplace_back(name);
  stage_watch_ = {};
}

void ExecutorBase::log_stage() const {
  if (options_.log && !stages_.empty()) options_.log({"stage", current_stage(), arena_.used(), stage_watch_.seconds()});
}

void ExecutorBase::begin_output(Output& output) {
  stages_.clear();
  ledger_ = {};
  output_ = &output;
  output.tables.clear();
}

std::span<const ColumnSpec> ExecutorBase::wanted_columns(std::string_view table,
                                                         std::span<const ColumnSpec> all) const {
  return is_lean() && table == "tracks" ? all.first(count_lean_columns(all)) : all;
}

const StagedTable& ExecutorBase::open_table(std::string_view name, std::span<const ColumnSpec> columns, Index events,
                                            Index rows) {
  StagedTable table{std::string(name), {columns.begin(), columns.end()}, events, rows};
  table.block = pool()->lend(table.bytes());
  table.on_device = pool()->source().device_address(table.block.get());
  return output_->tables.emplace_back(std::move(table));
}

void ExecutorBase::swap_batch(ExecutorBase& other) {
  std::swap(output_, other.output_);
  std::swap(stages_, other.stages_);
  std::swap(stage_watch_, other.stage_watch_);
  std::swap(statistics_, other.statistics_);
  std::swap(profiling_, other.profiling_);
  std::swap(checksums_only_, other.checksums_only_);
}

void ExecutorBase::book_time(std::string_view name, double seconds) {
  statistics_.add_time({current_stage(), kernel_name(name), seconds, 1});
}

}  // namespace twintrack
