#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/io/recording/pose_history.h"

namespace anyview {

struct TransformLink {
  const PoseHistory* history;
  bool is_inverted = false;
};

// In the order of application to a point.
using TransformChain = std::vector<TransformLink>;

// The frames of tf and the transforms between them. A frame may have several parents, as happens
// when two localization nodes run at once.
class TransformTree {
 public:
  static constexpr size_t kMaxEdgeCount = 4096;

  // Returns the transform from `child` to `parent`, which is created if it is new, or null if there
  // are kMaxEdgeCount others. The pointer stays valid.
  PoseHistory* FindOrAddEdge(const std::string& parent, const std::string& child);

  // Returns the shortest chain that maps points from `source` to `target`.
  std::optional<TransformChain> FindChain(const std::string& target,
                                          const std::string& source) const;

  // Returns `frame` and the frames that are connected to it, nearest first.
  std::vector<std::string> ListConnectedFrames(const std::string& frame) const;

  // Returns the parent and the history of each edge above `frame`, nearest first.
  std::vector<std::pair<std::string, const PoseHistory*>> ListAncestors(
      const std::string& frame) const;

  TransformTree CopyStaticEdges() const;

  size_t edge_count() const { return edges_.size(); }

 private:
  struct Visit {
    const std::string* frame;
    size_t previous_index;  // Of the visit that led here.
    TransformLink link;     // From the previous frame to this one.
  };

  // Breadth-first search. The first visit is that of `start`, and has no link.
  std::vector<Visit> Search(const std::string& start, bool ascends_only) const;

  std::map<std::pair<std::string, std::string>, PoseHistory> edges_;  // By parent and child.
};

}  // namespace anyview
