#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/split.h"
#include "core/io/cloud/read_options.h"
#include "core/io/csv.h"

// Labelled files: a directory of class directories, or a CSV manifest. See docs/training.md.
namespace anyview {

// Accepts "train", "val", "test" and their long forms, in any case.
std::optional<Split> ParseSplit(std::string_view text);

struct DatasetEntry {
  std::filesystem::path path;
  std::string label;  // UTF-8, and not empty.
  Split split = Split::kTrain;
  std::string fold;
  std::optional<double> unit;
  std::optional<UpAxis> up;
  std::optional<Vec3> sensor;

  // Returns `defaults` with the fields that this entry sets replaced.
  ReadOptions OverrideOptions(ReadOptions defaults) const;
};

// Lists a directory in sorted order, or a manifest in row order. The result is not empty, and
// passes CheckLabelCase and CheckSplitsAreDisjoint.
absl::StatusOr<std::vector<DatasetEntry>> ListDataset(const std::filesystem::path& path,
                                                      const std::string& encoding = "");

// Accepts untrusted `text`. Relative paths are resolved against `directory`.
absl::StatusOr<std::vector<DatasetEntry>> ParseManifest(std::string_view text,
                                                        const std::filesystem::path& directory);

// Returns an error if two labels differ only by case.
absl::Status CheckLabelCase(std::span<const DatasetEntry> entries);

// Returns an error if a training file is also in the validation or test split, or if a file is in
// two folds. Files are the same if they are links to one inode or have identical content.
absl::Status CheckSplitsAreDisjoint(std::span<const DatasetEntry> entries);

}  // namespace anyview
