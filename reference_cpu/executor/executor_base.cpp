#include "reference_cpu/executor/executor_base.hpp"

#include <cctype>

namespace twintrack {
namespace {

/// The type in a `signature_of` text, without its namespaces. Any other text stays as it is.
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
                           const std::function<void()>& finish_work)
    : options_(options),
      arena_source_(options.allocator != nullptr ? *options.allocator : source, kind, options.log, finish_work),
      arena_(arena_source_, budget) {}

void ExecutorBase::stage(std::string_view name) {
  log_stage();
  stages_.emplace_back(name);
  stage_watch_ = {};
}

void ExecutorBase::log_stage() const {
  if (options_.log && !stages_.empty()) options_.log({"stage", current_stage(), arena_.used(), stage_watch_.seconds()});
}

void ExecutorBase::recycle(Arena& arena) const { return options_.gauge ? arena.release() : arena.reset(); }

void ExecutorBase::begin_results(Results& results) {
  stages_.clear();
  ledger_ = {};
  results_ = &results;
  stored_tables_ = 0;
}

void ExecutorBase::end_results() {
  log_stage();
  results_->tables.resize(stored_tables_);
}

void ExecutorBase::store_table(std::string_view name, std::span<const ColumnSpec> specs, std::size_t events,
                               std::span<const std::uint32_t> words) {
  const auto copy = [&] {
    if (results_->tables.size() == stored_tables_) results_->tables.emplace_back();
    Table& table = results_->tables[stored_tables_++];
    const auto take = [&](std::vector<std::uint32_t>& target, std::size_t count) {
      target.assign(words.data(), words.data() + count);
      words = words.subspan(count);
    };
    table.name = name;
    take(table.offsets, events + 1);
    table.columns.resize(specs.size());
    for (std::size_t i = 0; i < specs.size(); ++i) {
      Column& column = table.columns[i];
      column.name = specs[i].name;
      column.type = specs[i].type;
      column.width = specs[i].width;
      take(column.words, table.rows() * column.width);
    }
  };
  timed("copy to results", copy, [] {});
}

void ExecutorBase::book_time(std::string_view name, double seconds) {
  statistics_.add_time({current_stage(), kernel_name(name), seconds, 1});
}

}  // namespace twintrack
