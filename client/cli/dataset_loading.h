#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "client/cli/commands.h"
#include "client/cli/file_guard.h"
#include "core/io/dataset/dataset.h"

// Listing, checking and reading the data set of `train` and `evaluate`.
namespace anyview::cli {

// Lists the data set, and adds it and all its files to the inputs of `guard`.
absl::StatusOr<std::vector<DatasetEntry>> ListEntries(const DatasetArguments& arguments,
                                                      FileGuard& guard);

// Fails if a file or a copy of it is in two folds. Entries without a fold form one more fold, since
// they are trained on whichever fold is held out.
absl::Status CheckFoldsAreDisjoint(std::vector<DatasetEntry> entries);

// Fails if a label that `model` lacks differs only by case from one that it has.
absl::Status CheckLabelCaseMatchesModel(std::span<const DatasetEntry> entries, const Model& model);

// Returns one element per entry. An unreadable file is reported as an error and gives nullopt; the
// call fails if that leaves a class without examples. `sample_meshes` replaces each mesh by points
// on its surface, which need far less memory.
absl::StatusOr<std::vector<std::optional<Example>>> LoadExamples(
    std::span<const DatasetEntry> entries, const DatasetArguments& arguments, bool sample_meshes);

// Returns a handler that reports an unusable example after `prefix`. Too few points are only a
// warning, since every real data set has such examples.
SkipHandler MakeSkipReporter(const std::string& prefix);

}  // namespace anyview::cli
