#pragma once

#include <string_view>

#include "core/io/sequence/sequence.h"

// A directory with sweeps.csv and, optionally, boxes.csv.
namespace anyview {

bool IsCsvSequence(const std::filesystem::path& directory);

absl::StatusOr<std::vector<SweepEntry>> ListCsvSequence(const std::filesystem::path& directory,
                                                        const ReadOptions& options);

// Parses the contents of the two files, which are untrusted. Paths are resolved against
// `directory`, but need not exist.
absl::StatusOr<std::vector<SweepEntry>> ParseCsvSequence(
    std::string_view sweeps_bytes, std::optional<std::string_view> boxes_bytes,
    const std::filesystem::path& directory, const ReadOptions& options);

}  // namespace anyview
