#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/detect/labeled_sweep.h"

namespace anyview {

enum class SweepFileFormat : uint8_t {
  kBin,  // float32 x, y, z and intensity (0 if absent).
  kPly,  // Lossless, and without no-returns.
};

// Writes a sequence directory: sweeps/, boxes.csv and sweeps.csv. Replaces existing files.
class SequenceWriter {
 public:
  explicit SequenceWriter(std::filesystem::path directory, size_t sweep_count = 0,
                          SweepFileFormat format = SweepFileFormat::kBin)
      : directory_(std::move(directory)), format_(format), rows_(sweep_count) {}

  // `point_counts` has one value for each box. Calls with different values of `index` may be
  // concurrent.
  absl::Status WriteSweep(size_t index, const LabeledSweep& sweep,
                          std::span<const size_t> point_counts);

  // Calls WriteSweep with a new last index, if the sweep count is not known. Not thread-safe.
  absl::Status AppendSweep(const LabeledSweep& sweep, std::span<const size_t> point_counts) {
    rows_.emplace_back();
    return WriteSweep(rows_.size() - 1, sweep, point_counts);
  }

  // Writes the CSV files, which make the directory a sequence. Fails if a sweep was not written.
  absl::Status Finish() const;

 private:
  struct CsvRows {
    std::string sweep;
    std::string boxes;
  };

  std::filesystem::path directory_;
  SweepFileFormat format_;
  std::vector<CsvRows> rows_;
};

}  // namespace anyview
