#include "core/recognize/view_pool.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace anyview {
namespace {

// Views have equal weights, which is more accurate than weighting by cell count. There are two
// exceptions, by the ratio of the best view's clamped cell count to a view's own: above
// kIgnoredViewRatio the view is ignored, and above kWeakViewRatio it is weak.
constexpr size_t kIgnoredViewRatio = 8;
constexpr size_t kWeakViewRatio = 4;
// The maximum total weight of the weak views, relative to that of the others.
constexpr float kMaxRelativeWeakWeight = 0.5F;

size_t ClampCellCount(const ViewPool::View& view) {
  return std::min(view.cell_count, ViewPool::kFullWeightCellCount);
}

size_t GetTier(const ViewPool::View& view) { return std::bit_width(ClampCellCount(view)); }

}  // namespace

bool ViewPool::Insert(View view) {
  if (views_.size() < kCapacity) {
    views_.push_back(std::move(view));
    return false;
  }
  // The first minimum is the oldest view of the lowest tier.
  const auto lowest = std::ranges::min_element(views_, {}, GetTier);
  if (GetTier(view) >= GetTier(*lowest)) {
    views_.erase(lowest);
    views_.push_back(std::move(view));
  }
  return true;
}

ViewPool::Mean ViewPool::ComputeMean(const View* open_view) const {
  std::vector<const View*> views;  // The most recent first.
  views.reserve(views_.size() + 1);
  if (open_view != nullptr) views.push_back(open_view);
  for (size_t i = views_.size(); i-- > 0;) views.push_back(&views_[i]);
  if (views.size() > kCapacity) {
    const auto lowest = std::ranges::min_element(views.rbegin(), views.rend(), {},
                                                 [](const View* view) { return GetTier(*view); });
    views.erase(std::next(lowest).base());
  }

  size_t max_cell_count = 0;
  for (const View* view : views) max_cell_count = std::max(max_cell_count, ClampCellCount(*view));
  std::erase_if(views, [&](const View* view) {
    return kIgnoredViewRatio * view->cell_count < max_cell_count;
  });
  const auto is_weak = [&](const View* view) {
    return kWeakViewRatio * view->cell_count < max_cell_count;
  };
  const auto weak_count = static_cast<float>(std::ranges::count_if(views, is_weak));
  const float strong_count = static_cast<float>(views.size()) - weak_count;
  const float total_weak_weight = std::min(weak_count, kMaxRelativeWeakWeight * strong_count);

  Mean mean{{.classes = std::vector<float>(views.front()->class_scores.size())}, views.size()};
  for (const View* view : views) {
    const float weight = is_weak(view) ? total_weak_weight / weak_count : 1;
    const float fraction = weight / (strong_count + total_weak_weight);
    for (size_t c = 0; c < mean.scores.classes.size(); ++c)
      mean.scores.classes[c] += fraction * view->class_scores[c];
    mean.scores.familiarity += fraction * view->familiarity;
  }
  return mean;
}

}  // namespace anyview
