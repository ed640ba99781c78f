#include "core/io/recording/transform_tree.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <string_view>

namespace anyview {

PoseHistory* TransformTree::FindOrAddEdge(const std::string& parent, const std::string& child) {
  const std::pair key(parent, child);
  return edges_.size() < kMaxEdgeCount || edges_.contains(key) ? &edges_[key] : nullptr;
}

std::vector<TransformTree::Visit> TransformTree::Search(const std::string& start,
                                                        bool ascends_only) const {
  std::map<std::string_view, std::vector<Visit>> neighbors;
  for (const auto& [frames, history] : edges_) {
    const auto& [parent, child] = frames;
    neighbors[child].push_back({&parent, 0, {&history}});
    if (!ascends_only) neighbors[parent].push_back({&child, 0, {&history, true}});
  }
  std::vector<Visit> visits = {{&start, 0, {nullptr}}};
  std::set<std::string_view> visited = {start};
  for (size_t i = 0; i < visits.size(); ++i) {
    for (const Visit& neighbor : neighbors[*visits[i].frame]) {
      if (visited.insert(*neighbor.frame).second)
        visits.push_back({neighbor.frame, i, neighbor.link});
    }
  }
  return visits;
}

std::optional<TransformChain> TransformTree::FindChain(const std::string& target,
                                                       const std::string& source) const {
  const std::vector<Visit> visits = Search(source, /*ascends_only=*/false);
  const auto found =
      std::ranges::find_if(visits, [&](const Visit& visit) { return *visit.frame == target; });
  if (found == visits.end()) return std::nullopt;
  TransformChain chain;
  for (size_t i = found - visits.begin(); i != 0; i = visits[i].previous_index)
    chain.push_back(visits[i].link);
  std::ranges::reverse(chain);
  return chain;
}

std::vector<std::string> TransformTree::ListConnectedFrames(const std::string& frame) const {
  const std::vector<Visit> visits = Search(frame, /*ascends_only=*/false);
  std::vector<std::string> frames;
  frames.reserve(visits.size());
  for (const Visit& visit : visits) frames.push_back(*visit.frame);
  return frames;
}

std::vector<std::pair<std::string, const PoseHistory*>> TransformTree::ListAncestors(
    const std::string& frame) const {
  const std::vector<Visit> visits = Search(frame, /*ascends_only=*/true);
  std::vector<std::pair<std::string, const PoseHistory*>> ancestors;
  ancestors.reserve(visits.size());
  for (const Visit& visit : visits | std::views::drop(1))
    ancestors.emplace_back(*visit.frame, visit.link.history);
  return ancestors;
}

TransformTree TransformTree::CopyStaticEdges() const {
  TransformTree copy;
  for (const auto& edge : edges_) {
    if (edge.second.is_static()) copy.edges_.insert(edge);
  }
  return copy;
}

}  // namespace anyview
