#include <algorithm>
#include <cmath>

#include "core/base/status_macros.h"
#include "core/io/cloud/formats/columns.h"
#include "core/io/cloud/formats/readers.h"
#include "core/io/text.h"

// Headerless records that start with float32 x, y and z: KITTI's with a reflectance, nuScenes' with
// a ring index too. The file does not store its stride, so it is inferred from the values.
namespace anyview {
namespace {

constexpr size_t kKittiFloatCount = 4;
constexpr size_t kNuScenesFloatCount = 5;
constexpr size_t kMaxFloatCount = 12;
constexpr size_t kMaxRecordSize = 128;
constexpr double kMaxIntensity = 65535;

double DecodeFloat(std::string_view bytes, size_t offset) {
  return DecodeScalar(&bytes[offset], ScalarType::kFloat32, false);
}

// Decodes the float32 at `offset` in each of the first `max_count` records.
std::vector<double> SampleFloats(std::string_view bytes, size_t offset, size_t stride,
                                 size_t max_count) {
  std::vector<double> values(std::min(bytes.size() / stride, max_count));
  for (size_t i = 0; i < values.size(); ++i) values[i] = DecodeFloat(bytes, i * stride + offset);
  return values;
}

// Reinterpreted as float32, small integers have such magnitudes.
bool IsNearlyDenormal(double value) { return value != 0 && std::abs(value) < 1e-20; }

// Some drivers write the largest float32 for a no-return, so that does not count.
bool ExceedsMagnitude(double value, double limit) {
  return std::abs(value) > limit && std::abs(value) < 1e38;
}

// Returns the mean fourth root of the difference between values `period` apart. It is smallest
// when they belong to the same column.
double ComputeDissimilarity(const std::vector<double>& values, size_t period) {
  double sum = 0;
  double pair_count = 0;
  for (size_t i = period; i < values.size(); ++i) {
    const double difference = std::abs(values[i] - values[i - period]);
    if (!std::isfinite(difference)) continue;
    sum += std::sqrt(std::sqrt(difference));
    ++pair_count;
  }
  return pair_count == 0 ? 0 : sum / pair_count;
}

// Whether one coordinate column under `period` splits, under its multiple `long_period`, into a
// column within ±1 and a much larger one, which means that padding or normals are read as points.
bool MixesColumns(const std::vector<double>& values, size_t period, size_t long_period) {
  if (values.size() < 30 * long_period) return false;
  std::vector<double> max_magnitudes(long_period);
  for (size_t i = 0; i < values.size(); ++i)
    max_magnitudes[i % long_period] =
        std::max(max_magnitudes[i % long_period], std::abs(values[i]));
  for (size_t column = period; column < long_period; ++column) {
    const auto [low, high] = std::minmax(max_magnitudes[column], max_magnitudes[column - period]);
    if (column % period < 3 && low <= 1 && high > 3 * low && high > 1) return true;
  }
  return false;
}

// Returns a period with a significantly lower dissimilarity than `period`, or 0.
size_t FindBetterPeriod(const std::vector<double>& values, size_t period) {
  // The margin allows for sampling noise.
  double threshold = ComputeDissimilarity(values, period) *
                     (1 - 1.5 / std::sqrt(static_cast<double>(values.size()) + 3));
  size_t best_period = 0;
  for (size_t candidate = 3; candidate <= kMaxFloatCount && 4 * candidate <= values.size();
       ++candidate) {
    const double dissimilarity = ComputeDissimilarity(values, candidate);
    // A multiple of the true period also scores well when beams are interleaved, so it is a
    // candidate only if `period` mixes columns.
    if ((candidate % period == 0 && !MixesColumns(values, period, candidate)) ||
        (best_period != 0 && candidate % best_period == 0) || dissimilarity >= threshold)
      continue;
    best_period = candidate;
    threshold = dissimilarity;
  }
  return best_period;
}

bool IsOutsideIntensityRange(double value) {
  return value < 0 || (value > kMaxIntensity && std::isfinite(value));
}

// Whether the columns after z could be a reflectance and a ring index or a relative time.
bool HasSensorColumns(const std::vector<double>& values, size_t period) {
  for (size_t i = 0; i < values.size(); ++i) {
    if (i % period >= 3 && IsOutsideIntensityRange(values[i])) return false;
  }
  return true;
}

// Float64, text and integers have implausible magnitudes when reinterpreted as float32.
bool ArePlausibleFloats(const std::vector<double>& values) {
  const auto huge_count =
      std::ranges::count_if(values, [](double value) { return ExceedsMagnitude(value, 1e12); });
  return 10 * std::ranges::count_if(values, IsNearlyDenormal) <= std::ssize(values) &&
         50 * huge_count <= std::ssize(values);
}

// For records whose fields are all float32. Returns the record size in bytes, or 0 if no known
// layout fits.
absl::StatusOr<size_t> InferFloatRecordSize(const ReaderInput& input,
                                            const std::vector<double>& values,
                                            size_t default_period) {
  const size_t named_count = input.options.columns.size();
  for (const size_t period :
       {named_count, default_period, kKittiFloatCount + kNuScenesFloatCount - default_period}) {
    if (period == 0 || period < named_count) continue;
    if (period != named_count && !HasSensorColumns(values, period)) continue;
    if (FindBetterPeriod(values, period) != 0) continue;
    if (input.bytes.size() % (4 * period) == 0) return 4 * period;
    if (period != named_count && values.size() >= 100) {
      const size_t point_count = input.bytes.size() / (4 * period) + 1;
      return MakeError(reason::kUnknownStride,
                       "the file is truncated or has another stride: expected {} bytes for {} "
                       "points of {} floats, found {}",
                       point_count * 4 * period, point_count, period, input.bytes.size());
    }
  }
  return 0;
}

bool IsImplausibleCoordinate(double value) {
  return IsNearlyDenormal(value) || ExceedsMagnitude(value, 2e7);
}

// For records with integer, float64 or timestamp fields. Returns the smallest size in bytes at
// which every sampled record starts with three plausible coordinates, or 0.
size_t InferMixedRecordSize(std::string_view bytes) {
  // Runs of consecutive records are sampled throughout the file, which may start with no-returns.
  constexpr size_t kRunLength = 12;
  constexpr size_t kMaxRunCount = 64;
  for (size_t size = 12; size <= kMaxRecordSize && kRunLength * size <= bytes.size(); ++size) {
    const size_t record_count = bytes.size() / size;
    const size_t step = std::max(kRunLength, record_count / kMaxRunCount);
    bool is_plausible = true;
    bool has_other_fields = false;
    for (size_t first = 0; is_plausible && first + kRunLength <= record_count; first += step) {
      for (size_t record = first; record < first + kRunLength; ++record) {
        for (size_t offset = 0; offset + 4 <= size; offset += 4) {
          if (!IsImplausibleCoordinate(DecodeFloat(bytes, record * size + offset))) continue;
          if (offset < 12) is_plausible = false;
          has_other_fields = true;
        }
      }
    }
    if (is_plausible) return has_other_fields || size % 4 != 0 ? size : 0;
  }
  return 0;
}

absl::StatusOr<size_t> InferRecordSize(const ReaderInput& input) {
  const std::vector<double> values = SampleFloats(input.bytes, 0, 4, 1200);
  const size_t default_period = ToLower(input.path.filename().string()).ends_with(".pcd.bin")
                                    ? kNuScenesFloatCount
                                    : kKittiFloatCount;
  const bool is_all_float = ArePlausibleFloats(values);
  size_t size = InferMixedRecordSize(input.bytes);
  if (size == 0 && !is_all_float) {
    return MakeError(reason::kUnknownStride,
                     "the records are not float32 x, y and z at any stride up to {} bytes: save "
                     "other types as .npy",
                     kMaxRecordSize);
  }
  if (is_all_float && size % 4 == 0) {
    const absl::StatusOr<size_t> float_size = InferFloatRecordSize(input, values, default_period);
    if (size == 0 && (!float_size.ok() || *float_size != 0)) return float_size;
    // A few corrupt coordinates can make a multiple of the true size look like a mixed record.
    if (float_size.value_or(0) != 0 && size % *float_size == 0 &&
        std::ranges::count_if(values, IsImplausibleCoordinate) * 50 < std::ssize(values))
      return float_size;
  }
  if (size == 0) {
    size = 4 * FindBetterPeriod(values, default_period);
  } else if (!input.options.columns.empty()) {
    return size;
  } else if (size == 4 * kKittiFloatCount || size == 4 * kNuScenesFloatCount) {
    // A signed fourth column could be z, after a leading time.
    const auto is_signed = [](double value) {
      return value < 0 && !IsImplausibleCoordinate(value);
    };
    if (std::ranges::none_of(SampleFloats(input.bytes, 12, size, 300), is_signed)) return size;
  }
  return MakeError(reason::kUnknownStride,
                   "the stride is unknown: the {} bytes are not records of 4 floats (KITTI) or 5 "
                   "(nuScenes){}",
                   input.bytes.size(),
                   size == 0 ? "" : fmt::format(", and look like records of {} bytes", size));
}

// Returns the type of the intensity field at `offset`, or nullopt if the field is not intensity.
absl::StatusOr<std::optional<ScalarType>> InferIntensityType(const ReaderInput& input,
                                                             size_t offset, size_t stride) {
  const std::vector<double> values = SampleFloats(input.bytes, offset, stride, 4096);
  const bool is_integer = 2 * std::ranges::count_if(values, IsNearlyDenormal) >
                          std::ssize(values) - std::ranges::count(values, 0.0);
  const bool is_explicit = !input.options.columns.empty();
  if (!is_integer) {
    const auto timestamp_count = std::ranges::count_if(values, IsImplausibleCoordinate);
    if (is_explicit || 10 * timestamp_count <= std::ssize(values)) return ScalarType::kFloat32;
  }
  // An unnamed integer could equally be a ring index, a label or a packed color.
  if (!is_explicit) return std::nullopt;
  for (size_t i = 0; i < values.size(); ++i) {
    if (ReadLittleEndian(input.bytes, i * stride + offset + 2, 2) != 0) {
      return MakeError(reason::kUnknownColumns,
                       "the intensity at byte {} of each record is neither float32 nor an integer "
                       "up to {}",
                       offset, kMaxIntensity);
    }
  }
  return ScalarType::kUint32;
}

}  // namespace

absl::StatusOr<ShapeFile> ReadBin(const ReaderInput& input) {
  size_t stride = input.options.stride;
  if (stride == 0) {
    ASSIGN_OR_RETURN(stride, InferRecordSize(input));
  }
  ASSIGN_OR_RETURN(Columns columns, SelectColumnsByPosition(stride / 4, input.options.columns));
  std::vector<Field> fields(columns.GetMinColumnCount());
  for (size_t i = 0; i < fields.size(); ++i) fields[i].offset = 4 * i;
  if (columns.intensity) {
    Field& field = fields[*columns.intensity];
    ASSIGN_OR_RETURN(const auto type, InferIntensityType(input, field.offset, stride));
    field.type = type.value_or(field.type);
    if (!type) columns.intensity.reset();
  }
  return MakeShapeFile(DecodeRecords(input.bytes, MakeRecordLayout(fields, columns, stride)));
}

}  // namespace anyview
