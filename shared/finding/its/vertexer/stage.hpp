// Finds the primary vertices of every frame from the innermost layers, and masks frames.
#pragma once

#include <bit>
#include <cstdint>
#include <string>

#include "shared/finding/its/output/stage_dumps.hpp"
#include "shared/finding/its/vertexer/fit_vertices.hpp"
#include "shared/finding/its/vertexer/frame_density.hpp"
#include "shared/finding/its/vertexer/gather_vertices.hpp"

namespace twintrack::its {

inline ZAxis z_axis(const VertexerSettings& settings) {
  const float bin_width = settings.peak_half_width / (ZAxis::kPeakReach + 0.5F);
  const Index bins = static_cast<Index>(2 * settings.max_z / bin_width) + 1;
  return {settings.max_z, bin_width, bins, static_cast<unsigned>(std::bit_width(bins))};
}

template <class Executor>
class Vertexer {
 public:
  /// Uploads the vertices that come with the events.
  Vertexer(Executor& executor, const Detector& detector, const Settings& settings, const BatchView& events, bool dump)
      : ex_(executor), settings_(settings), dump_(dump) {
    const auto scattering_of = [&](const VertexerSettings& round) {
      const std::vector<LayerScattering> table =
          layer_scattering(detector, {.min_pt = usual_line_pt(round)}, settings.mass);
      return ex_.upload(std::span(table));
    };
    scattering_ = scattering_of(settings.vertexer);
    if (settings.upc.enabled) upc_scattering_ = scattering_of(settings.upc.vertexer);
    const GivenVertices given(events, settings.given_vertices && settings.mode != Mode::kNoVertex);
    given_count_ = static_cast<Index>(given.items.size());
    if (given_count_ > 0) given_ = ex_.upload(std::span(given.items));
    if (given_count_ > 0 || masks_frames()) first_given_ = ex_.upload(std::span(given.first_of_event));
  }

  Vertices run(const IndexedBatch& batch, const FieldShape& field_shape) {
    batch_ = batch;
    field_shape_ = field_shape;
    Vertices vertices = find_in_all_rounds();
    auto* const central_lines = ex_.template allocate<Index>(batch.frame_count);
    ex_.for_each(batch.frame_count, EstimateDensity{vertices, batch.clusters.layers, central_lines});
    vertices.central_lines = central_lines;
    return vertices;
  }

  bool has_given() const { return given_count_ > 0; }
  const FrameMask* masks() const { return masks_; }

  /// Publishes the table that tells the user which frames the settings left out.
  void publish_masks() {
    if (!masks_frames()) return;
    publish(ex_, "frames", batch_.events.count, batch_.frame_count, DescribeFrameMask{batch_.clusters.frames, masks_});
  }

 private:
  bool masks_frames() const { return settings_.frames.any() || settings_.upc.enabled; }

  Vertices find_in_all_rounds() {
    ex_.stage("frame_masks");
    const Mask when_quiet = settings_.upc.enabled ? Mask::kUpc : Mask::kOff;
    if (first_given_ != nullptr) {
      masks_ = ex_.template allocate<FrameMask>(batch_.frame_count);
      ex_.for_each(batch_.frame_count,
                   CutByMultiplicity{batch_.clusters, settings_.frames, when_quiet, given_, first_given_, masks_});
    }
    if (dump_) dump_stage(ex_, batch_.events.count, batch_.frame_count, DescribeFrame{batch_.clusters.frames, masks_});
    if (settings_.mode == Mode::kNoVertex) {
      return listed(MarkBeamLine{batch_.clusters.frames, {masks_, Mask::kRegular}, settings_.beam_line});
    }
    const Vertices regular = find(settings_.vertexer, Mask::kRegular, "");
    if (masks_ == nullptr) return regular;
    const Index least =
        math::max(settings_.frames.min_contributors, settings_.upc.enabled ? settings_.upc.max_contributors + 1 : 0);
    ex_.for_each(batch_.frame_count,
                 CutByContributors{regular, least, settings_.frames.max_contributors, when_quiet, masks_});
    const Vertices upc = settings_.upc.enabled ? find(settings_.upc.vertexer, Mask::kUpc, "upc_") : Vertices{};
    return listed(GatherVertices{masks_, regular, upc, given_, given_count_});
  }

  template <class Kernel>
  Vertices listed(const Kernel& kernel) {
    const List<Vertex> list = ex_.expand(batch_.frame_count, kernel);
    return {list.items, list.count, list.offsets};
  }

  Vertices find(const VertexerSettings& settings, Mask round, const std::string& prefix) {
    const Clusters& clusters = batch_.clusters;
    const Index events = batch_.events.count;
    ex_.stage(prefix + "lines");
    auto* const line_of_cluster = ex_.template allocate<Line>(batch_.cluster_count);
    const PassCuts scattering{{}, round == Mask::kUpc ? upc_scattering_ : scattering_, nullptr, field_shape_};
    ex_.for_each(batch_.cluster_count, FindLines{clusters, settings, {masks_, round}, scattering, line_of_cluster});
    const Lines lines{ex_.compact(batch_.cluster_count, HasLine{clusters, line_of_cluster}), line_of_cluster};
    if (dump_) dump_stage(ex_, events, lines.middles.count, DescribeLine{batch_, lines});

    ex_.stage(prefix + "vertices");
    if (round == Mask::kRegular) {
      surveys_ = ex_.template allocate<LineSurvey>(events);
      ex_.for_each(events, LocateBeam{batch_.events, lines, settings.max_impact, surveys_});
    }
    const Vertices vertices =
        fit_peaks(settings, lines, round == Mask::kUpc ? VertexSource::kUpcRound : VertexSource::kVertexer);
    if (dump_) dump_stage(ex_, events, vertices.count, DescribeVertex{batch_, vertices.items, nullptr});
    return vertices;
  }

  Vertices fit_peaks(const VertexerSettings& settings, const Lines& lines, VertexSource source) {
    const Clusters& clusters = batch_.clusters;
    const Count line_count = lines.middles.count;
    const ZAxis axis = z_axis(settings);
    auto* const keys = ex_.template allocate<std::uint64_t>(line_count.bound);
    ex_.for_each(line_count, KeyLines{lines, clusters.frames, surveys_, axis, keys});
    const Sorted<std::uint64_t> sorted = ex_.sort(keys, line_count, axis.bits + std::bit_width(batch_.frame_count));
    const Histogram histogram{sorted, line_count, ex_.compact(line_count, StartsBin{sorted.keys}), axis};
    auto* const heights = ex_.template allocate<Index>(histogram.bins.count.bound);
    ex_.for_each(histogram.bins.count, SumPeakHeights{histogram, heights});
    const auto separation = static_cast<Index>(settings.min_separation / axis.bin_width);
    const List<Index> peaks =
        ex_.compact(histogram.bins.count, IsPeak{histogram, heights, clusters, settings, separation});

    auto* const items = ex_.template allocate<Vertex>(peaks.count.bound);
    auto* const first_of_frame = ex_.template allocate<Index>(batch_.frame_count + 1);
    ex_.for_each(peaks.count, FitVertices{peaks.items, histogram, lines, clusters.frames, surveys_,
                                          settings.beam_spread, source, items});
    ex_.for_each(batch_.frame_count + 1, LookUpVertices{items, peaks.count, first_of_frame});
    return {items, peaks.count, first_of_frame};
  }

  Executor& ex_;
  const Settings& settings_;
  bool dump_;
  const Vertex* given_ = nullptr;
  Index given_count_ = 0;
  const Index* first_given_ = nullptr;
  IndexedBatch batch_{};
  FieldShape field_shape_;
  FrameMask* masks_ = nullptr;  ///< null while every frame is regular
  const LayerScattering *scattering_ = nullptr, *upc_scattering_ = nullptr;
  LineSurvey* surveys_ = nullptr;
};

}  // namespace twintrack::its
