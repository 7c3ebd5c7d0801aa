// The contents of the public opaque classes, and access to them for the library's own sources.
#pragma once

#include <memory>
#include <utility>

#include "io/config/description.hpp"
#include "runtime/scheduling/tracked.hpp"
#include "twintrack/columns.hpp"

namespace twintrack::v1 {

struct Detector::Impl {
  io::Description description;
};

struct Result::Impl {
  std::int64_t event_id = 0;
  std::optional<Omission> omission;
  std::vector<Track> tracks;
  std::vector<Vertex> vertices;
  std::vector<Decay> decays;
  std::shared_ptr<const Results> batch;  ///< the tables, which the events of a batch share
  std::size_t event_in_batch = 0;
};

struct Tables::Impl {
  Output output;
  std::size_t device;
  std::vector<Fault> faults{};
  std::vector<ColumnInfo> columns{};
};

struct Access {
  using ResultData = Result::Impl;

  static Detector detector(io::Description description) {
    return Detector(std::make_shared<const Detector::Impl>(Detector::Impl{std::move(description)}));
  }
  static const io::Description& description(const Detector& detector) { return detector.impl_->description; }
  static Result result(ResultData data) { return Result(std::make_shared<const ResultData>(std::move(data))); }

  static Tables tables(TrackedBatch tracked);
  /// Copies tables that are in host memory into Results, which own their values.
  static Results results(const Tables& tables) { return tables.impl_->output.results(); }
  /// Makes a tracker on the given backends, instead of those that the options name.
  static ColumnTracker tracker(const Detector& detector, const std::string& method, const ColumnOptions& options,
                               std::vector<std::unique_ptr<twintrack::Backend>> backends);
};

}  // namespace twintrack::v1
