#include "wire/compact_points.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <string>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/cloud/point_cloud.h"
#include "core/recognize/find.h"

namespace anyview {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr double kStepsPerMeter = 100;
constexpr double kMaxCompactCoordinate = 1e4;
constexpr size_t kColumnCount = 4;  // The group, x, y and z.
constexpr size_t kBlockSize = 8;
constexpr unsigned kWideCode = 15;  // The width code of a block of 32-bit values.

using Block = std::array<uint32_t, kBlockSize>;
using GroupOffsets = std::array<uint32_t, 256>;
using Uint128 = __uint128_t;

size_t CountBlocks(size_t point_count) {
  return (kColumnCount * point_count + kBlockSize - 1) / kBlockSize;
}

// A block of 8 values has as many bytes as one value has bits.
size_t GetBlockBytes(unsigned code) { return code == kWideCode ? sizeof(Block) : code; }

unsigned GetWidthCode(const std::string& widths, size_t block) {
  return static_cast<uint8_t>(widths[block / 2]) >> (4 * (block % 2)) & 15U;
}

// Bins the elevation, so that a group has about one beam's returns, which are close to each other.
uint32_t ComputeElevationGroup(const Vec3& p) {
  const auto z = static_cast<float>(p.z);
  const float horizontal = std::sqrt(static_cast<float>(p.x * p.x + p.y * p.y));
  return static_cast<uint32_t>(128.5F + 127 * z / (std::abs(z) + horizontal + 1e-9F));
}

uint32_t QuantizeCoordinate(double meters) {
  // The bias makes the value positive, so that truncation rounds it.
  constexpr int32_t kBias = 1 << 21;
  return static_cast<int32_t>(meters * kStepsPerMeter + (kBias + 0.5)) - kBias;
}

// Returns each group's first index in a counting sort.
GroupOffsets ComputeGroupOffsets(std::span<const uint32_t> groups) {
  GroupOffsets offsets{};
  for (const uint32_t group : groups) ++offsets[group % offsets.size()];
  std::exclusive_scan(offsets.begin(), offsets.end(), offsets.begin(), 0U);
  return offsets;
}

// `values` has a whole number of blocks.
void PackDifferences(std::span<const uint32_t> values, v1::CompactPoints& message) {
  const size_t block_count = values.size() / kBlockSize;
  std::string widths((block_count + 1) / 2, 0);
  std::string data(block_count * sizeof(Block), 0);
  size_t size = 0;
  uint32_t previous = 0;
  for (size_t b = 0; b < block_count; ++b) {
    Block block;
    uint32_t used_bits = 0;
    for (size_t i = 0; i < kBlockSize; ++i) {
      const uint32_t difference = values[b * kBlockSize + i] - previous;
      previous += difference;
      block[i] = difference << 1 ^ (0U - (difference >> 31));
      used_bits |= block[i];
    }
    const unsigned code = std::min<unsigned>(std::bit_width(used_bits), kWideCode);
    widths[b / 2] = static_cast<char>(widths[b / 2] | code << (4 * (b % 2)));
    if (code == kWideCode) {
      std::memcpy(&data[size], block.data(), sizeof(Block));
    } else {
      uint64_t low = 0;
      uint64_t high = 0;
      for (size_t i = 0; i < 4; ++i) {
        low |= uint64_t{block[i]} << (i * code);
        high |= uint64_t{block[4 + i]} << (i * code);
      }
      const Uint128 packed = Uint128{high} << (4 * code) | low;
      std::memcpy(&data[size], &packed, sizeof(packed));
    }
    size += GetBlockBytes(code);
  }
  message.set_widths(std::move(widths));
  message.set_data(data.data(), size);
}

absl::Status CheckPackedSizes(const v1::CompactPoints& message) {
  if (message.count() > kMaxSweepPointCount) {
    return MakeError(reason::kTooLarge, "compact.count must be at most {}, got {}",
                     kMaxSweepPointCount, message.count());
  }
  const size_t block_count = CountBlocks(message.count());
  if (message.widths().size() != (block_count + 1) / 2) {
    return MakeError(reason::kBadLayout, "compact.widths must have {} bytes for {} points, got {}",
                     (block_count + 1) / 2, message.count(), message.widths().size());
  }
  size_t size = 0;
  for (size_t b = 0; b < block_count; ++b) size += GetBlockBytes(GetWidthCode(message.widths(), b));
  if (message.data().size() == size) return absl::OkStatus();
  return MakeError(reason::kBadLayout, "compact.data must have {} bytes for its widths, got {}",
                   size, message.data().size());
}

// `message` passes CheckPackedSizes.
std::vector<uint32_t> UnpackDifferences(const v1::CompactPoints& message) {
  std::vector<uint32_t> values(CountBlocks(message.count()) * kBlockSize);
  std::string_view data = message.data();
  uint32_t previous = 0;
  for (size_t b = 0; b < values.size() / kBlockSize; ++b) {
    const unsigned code = GetWidthCode(message.widths(), b);
    Block block;
    if (code == kWideCode) {
      std::memcpy(block.data(), data.data(), sizeof(Block));
    } else {
      // A copy of constant size is a load. The excess bits are masked.
      Uint128 packed = 0;
      if (data.size() >= sizeof(packed)) {
        std::memcpy(&packed, data.data(), sizeof(packed));
      } else {
        std::memcpy(&packed, data.data(), data.size());
      }
      const auto low = static_cast<uint64_t>(packed);
      const auto high = static_cast<uint64_t>(packed >> (4 * code));
      const uint32_t mask = (1U << code) - 1;
      for (size_t i = 0; i < 4; ++i) {
        block[i] = low >> (i * code) & mask;
        block[4 + i] = high >> (i * code) & mask;
      }
    }
    data.remove_prefix(GetBlockBytes(code));
    for (size_t i = 0; i < kBlockSize; ++i)
      values[b * kBlockSize + i] = previous += block[i] >> 1 ^ (0U - (block[i] & 1));
  }
  return values;
}

}  // namespace

bool EncodeCompactPoints(std::span<const Vec3> points, v1::CompactPoints& message) {
  const size_t count = points.size();
  std::vector<uint32_t> values(CountBlocks(count) * kBlockSize);
  for (size_t i = 0; i < count; ++i) {
    const Vec3& p = points[i];
    if (!IsReturn(p)) continue;  // Group 0 holds the no-returns.
    if (std::max({std::abs(p.x), std::abs(p.y), std::abs(p.z)}) > kMaxCompactCoordinate)
      return false;
    values[i] = ComputeElevationGroup(p);
  }
  GroupOffsets offsets = ComputeGroupOffsets(std::span(values).first(count));
  for (size_t i = 0; i < count; ++i) {
    if (values[i] == 0) continue;
    const size_t index = offsets[values[i]]++;
    values[count + index] = QuantizeCoordinate(points[i].x);
    values[2 * count + index] = QuantizeCoordinate(points[i].y);
    values[3 * count + index] = QuantizeCoordinate(points[i].z);
  }
  message.set_count(count);
  PackDifferences(values, message);
  return true;
}

absl::StatusOr<std::vector<Vec3>> DecodeCompactPoints(const v1::CompactPoints& message) {
  RETURN_IF_ERROR(CheckPackedSizes(message));
  const size_t count = message.count();
  const std::vector<uint32_t> values = UnpackDifferences(message);
  GroupOffsets offsets = ComputeGroupOffsets(std::span(values).first(count));
  std::vector<Vec3> points(count);
  for (size_t i = 0; i < count; ++i) {
    const size_t index = offsets[values[i] % offsets.size()]++;
    const auto get_meters = [&](size_t column) {
      return static_cast<int32_t>(values[column * count + index]) * (1 / kStepsPerMeter);
    };
    points[i] = {get_meters(1), get_meters(2), get_meters(3)};
  }
  return points;
}

}  // namespace anyview
