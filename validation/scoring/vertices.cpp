#include "validation/scoring/vertices.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

namespace twintrack::scoring {
namespace {

constexpr std::uint32_t kLeastVertexParticles = 3;  // findable particles that make a collision findable
constexpr double kVertexWindow = 1;                 // largest distance in z of a matching vertex [mm]

struct TrueCollision {
  float z = 0;
  std::uint32_t frame = kNone;
  std::uint32_t findable_particles = 0;
  std::map<Index, Index> tracks_by_vertex{};

  bool is_findable() const { return findable_particles >= kLeastVertexParticles; }
};

/// Groups the primaries by where and when they were made.
std::vector<TrueCollision> list_collisions(const Matching& matching, const Column& vertex_of_track) {
  std::map<std::array<float, 4>, TrueCollision> by_origin;
  const auto collision_of = [&](const Particle& particle) -> TrueCollision& {
    return by_origin.try_emplace({particle.time, particle.vz, particle.vx, particle.vy}, TrueCollision{particle.vz})
        .first->second;
  };
  for (const Fate& fate : matching.fates) {
    if (!fate.findable) continue;
    TrueCollision& collision = collision_of(*fate.particle);
    collision.frame = std::min(collision.frame, fate.vertex_frame);
    ++collision.findable_particles;
  }
  for (const std::vector<TrackMatch>* const tracks : {&matching.tracks, &matching.unjudged_tracks}) {
    for (const TrackMatch& track : *tracks) {
      const Particle* const particle = track.majority == kNone ? nullptr : matching.fates[track.majority].particle;
      const Index vertex = vertex_of_track.words[track.row];
      if (particle != nullptr && particle->primary && vertex != kNone)
        ++collision_of(*particle).tracks_by_vertex[vertex];
    }
  }
  std::vector<TrueCollision> collisions;
  collisions.reserve(by_origin.size());
  for (auto& [origin, collision] : by_origin) collisions.push_back(std::move(collision));
  return collisions;
}

/// Pairs findable collisions with vertices of their frame, the closest first, using each once.
void score_positions(const std::vector<TrueCollision>& collisions, const Table& vertices, Range rows, Score& score) {
  const Column& z = vertices["z"];
  const Column& frame = vertices["frame"];
  std::multimap<Index, Index> rows_by_frame;
  for (Index row = rows.first; row < rows.last; ++row) rows_by_frame.emplace(frame.at<Index>(row), row);

  std::vector<std::tuple<double, std::size_t, Index>> pairs;
  for (std::size_t i = 0; i < collisions.size(); ++i) {
    if (!collisions[i].is_findable()) continue;
    for (auto [entry, end] = rows_by_frame.equal_range(collisions[i].frame); entry != end; ++entry) {
      const double distance = std::abs(double{z.at<float>(entry->second)} - collisions[i].z);
      if (distance <= kVertexWindow) pairs.emplace_back(distance, i, entry->second);
    }
  }
  std::sort(pairs.begin(), pairs.end());

  std::vector<bool> found(collisions.size());
  std::vector<bool> used(rows.size());
  for (const auto& [distance, collision, row] : pairs) {
    if (found[collision] || used[row - rows.first]) continue;
    found[collision] = used[row - rows.first] = true;
    score.vertex_z_residual.add(double{z.at<float>(row)} - collisions[collision].z);
  }
  for (std::size_t i = 0; i < collisions.size(); ++i) {
    if (collisions[i].is_findable()) score.vertex_efficiency.add(found[i]);
  }
}

/// A vertex belongs to the collision within the window that gives it the most tracks.
void score_contents(const std::vector<TrueCollision>& collisions, const Column& z, Range rows, Score& score) {
  struct Contents {
    const TrueCollision* owner = nullptr;
    Index tracks = 0;  ///< tracks that come from the owner
    bool is_main = false, is_merged = false;
  };
  std::vector<Contents> vertices(rows.size());
  for (const TrueCollision& collision : collisions) {
    for (const auto& [vertex, tracks] : collision.tracks_by_vertex) {
      if (vertex < rows.size() && tracks > vertices[vertex].tracks &&
          std::abs(z.at<float>(rows.first + vertex) - collision.z) <= kVertexWindow)
        vertices[vertex] = {&collision, tracks};
    }
  }
  for (const TrueCollision& collision : collisions) {
    Contents *own = nullptr, *fullest = nullptr;
    Index most = 0;
    for (const auto& [vertex, tracks] : collision.tracks_by_vertex) {
      if (vertex >= rows.size()) continue;
      Contents& contents = vertices[vertex];
      if (contents.owner == &collision && (own == nullptr || tracks > own->tracks)) own = &contents;
      if (tracks > most) most = tracks, fullest = &contents;
    }
    if (own != nullptr) own->is_main = true;
    if (own == nullptr && collision.is_findable() && most >= 2) fullest->is_merged = true;
  }
  for (const Contents& vertex : vertices) {
    score.false_vertices.add(vertex.owner == nullptr);
    score.split_vertices.add(vertex.owner != nullptr && !vertex.is_main);
    score.merged_vertices.add(vertex.is_main && vertex.is_merged);
  }
}

}  // namespace

void score_vertices(const Matching& matching, const Results& results, Range rows, Score& score) {
  const std::vector<TrueCollision> collisions = list_collisions(matching, results["tracks"]["vertex"]);
  score_positions(collisions, results["vertices"], rows, score);
  score_contents(collisions, results["vertices"]["z"], rows, score);
  score.vertices += rows.size();
}

}  // namespace twintrack::scoring
