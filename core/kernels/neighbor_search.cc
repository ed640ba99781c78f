#include "core/kernels/neighbor_search.h"

#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/neighbor_search.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace anyview::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using FloatTag = hn::CappedTag<float, NeighborSearch::kPadding>;
using KeyTag = hn::RebindToSigned<FloatTag>;
using IndexTag = hn::RebindToUnsigned<FloatTag>;

// Returns the index of the first of `keys` that is at least `key`, searching from `cursor`.
HWY_INLINE uint32_t SeekKey(const int32_t* keys, int32_t key, uint32_t cursor) {
  const KeyTag d;
  while (cursor > 0 && keys[cursor - 1] >= key) --cursor;
  size_t smaller_count = 0;
  do {
    smaller_count = hn::CountTrue(d, hn::LoadU(d, keys + cursor) < hn::Set(d, key));
    cursor += smaller_count;
  } while (smaller_count == hn::Lanes(d));
  return cursor;
}

HWY_INLINE auto CompareLabels(const NeighborSearch::Labels& labels, uint32_t first) {
  const IndexTag d;
  return hn::RebindMask(FloatTag(),
                        hn::LoadU(d, labels.values + first) == hn::Set(d, labels.query_value));
}

}  // namespace

size_t FindNeighborsOnTarget(const NeighborSearch::Nodes& nodes, uint32_t index,
                             const NeighborSearch::Query& source_query,
                             NeighborSearch::Labels outer, NeighborSearch::Labels inner,
                             uint32_t* cursors, uint32_t* indices, float* squared_distances) {
  // Local copies, which the stores cannot alias.
  const NeighborSearch::Query query = source_query;
  const float* xs = nodes.x.data();
  const float* ys = nodes.y.data();
  const float* bottoms = nodes.bottom.data();
  const float* tops = nodes.top.data();
  const FloatTag d;
  const KeyTag key_tag;
  const IndexTag index_tag;
  const int32_t* keys = nodes.keys.data();
  const auto axis_x = hn::Set(d, query.axis_x);
  const auto axis_y = hn::Set(d, query.axis_y);
  const auto x = hn::Set(d, xs[index]);
  const auto y = hn::Set(d, ys[index]);
  const auto bottom = hn::Set(d, bottoms[index]);
  const auto top = hn::Set(d, tops[index]);
  size_t count = 0;
  for (int row_offset = 0; row_offset <= query.row_radius; ++row_offset) {
    const int32_t center_key = keys[index] + row_offset * NeighborSearch::kKeysPerRow;
    const int32_t end_key = center_key + query.column_radius + 1;
    uint32_t j = cursors[row_offset] =
        row_offset == 0 ? index + 1
                        : SeekKey(keys, center_key - query.column_radius, cursors[row_offset]);
    do {
      const auto dx = hn::LoadU(d, xs + j) - x;
      const auto dy = hn::LoadU(d, ys + j) - y;
      const auto along = (dx * axis_x + dy * axis_y) * hn::Set(d, query.along_factor);
      const auto across = (dx * axis_y - dy * axis_x) * hn::Set(d, query.across_factor);
      const auto squared_distance = along * along + across * across;
      const auto gap = hn::Max(hn::LoadU(d, bottoms + j) - top, bottom - hn::LoadU(d, tops + j));
      const auto is_in_cells =
          hn::RebindMask(d, hn::LoadU(key_tag, keys + j) < hn::Set(key_tag, end_key));
      const auto is_near = hn::And(squared_distance <= hn::Set(d, query.max_squared_distance),
                                   gap <= hn::Set(d, query.max_vertical_gap));
      const auto is_connected =
          hn::And(CompareLabels(outer, j),
                  hn::Or(CompareLabels(inner, j),
                         squared_distance > hn::Set(d, query.max_inner_squared_distance)));
      const auto is_result = hn::AndNot(is_connected, hn::And(is_in_cells, is_near));
      hn::StoreU(hn::Compress(squared_distance, is_result), d, squared_distances + count);
      hn::StoreU(hn::Compress(hn::Set(index_tag, j) + hn::Iota(index_tag, 0),
                              hn::RebindMask(index_tag, is_result)),
                 index_tag, indices + count);
      count += hn::CountTrue(d, is_result);
      j += hn::Lanes(d);
    } while (keys[j - 1] < end_key);
  }
  return count;
}

}  // namespace anyview::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace anyview {

HWY_EXPORT(FindNeighborsOnTarget);

NeighborSearch::NeighborSearch(size_t node_count)
    : indices_(node_count + kPadding), squared_distances_(node_count + kPadding) {
  nodes_.keys.resize(node_count + kPadding, std::numeric_limits<int32_t>::max());
  for (std::vector<float>* values : {&nodes_.x, &nodes_.y, &nodes_.bottom, &nodes_.top})
    values->resize(node_count + kPadding);
}

std::span<const uint32_t> NeighborSearch::FindNeighbors(uint32_t index, const Query& query,
                                                        Labels outer, Labels inner) {
  const size_t count = HWY_DYNAMIC_DISPATCH(FindNeighborsOnTarget)(
      nodes_, index, query, outer, inner, cursors_.data(), indices_.data(),
      squared_distances_.data());
  return std::span(indices_).first(count);
}

}  // namespace anyview
#endif
