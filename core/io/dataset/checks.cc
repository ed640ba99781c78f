#include <algorithm>
#include <functional>
#include <map>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/dataset/dataset.h"
#include "core/io/files.h"
#include "core/io/text.h"

namespace anyview {
namespace {

// Entries that may be duplicates of each other.
using EntryGroup = std::vector<const DatasetEntry*>;

// Whether one entry can be trained on while the other is evaluated.
bool AreInDifferentPartitions(const DatasetEntry& a, const DatasetEntry& b) {
  return (a.split == Split::kTrain) != (b.split == Split::kTrain) ||
         (!a.fold.empty() && !b.fold.empty() && a.fold != b.fold);
}

std::string FormatPartition(const DatasetEntry& entry, const DatasetEntry& other) {
  if ((entry.split == Split::kTrain) == (other.split == Split::kTrain))
    return fmt::format("fold {}", entry.fold);
  if (entry.split == Split::kTrain) return "the training split";
  return entry.split == Split::kTest ? "the test split" : "the validation split";
}

bool SpansPartitions(const EntryGroup& group) {
  // Comparing with one entry that has a fold, if there is one, covers all pairs.
  const DatasetEntry* reference =
      std::ranges::max(group, {}, [](const DatasetEntry* entry) { return !entry->fold.empty(); });
  return std::ranges::any_of(group, [&](const DatasetEntry* entry) {
    return AreInDifferentPartitions(*reference, *entry);
  });
}

// `group` has equal content hashes.
absl::Status CheckHashGroup(const EntryGroup& group) {
  if (!SpansPartitions(group)) return absl::OkStatus();
  for (size_t i = 0; i < group.size(); ++i) {
    for (const DatasetEntry* first : std::span(group).first(i)) {
      const DatasetEntry* second = group[i];
      if (!AreInDifferentPartitions(*first, *second)) continue;
      ASSIGN_OR_RETURN(const MappedFile first_bytes, MappedFile::Open(first->path));
      ASSIGN_OR_RETURN(const MappedFile second_bytes, MappedFile::Open(second->path));
      if (first_bytes.view() != second_bytes.view()) continue;
      std::error_code ignored;
      return InvalidArgumentError(
          "{} in {} and {} in {} {}: remove one, or the evaluation includes training data",
          first->path.string(), FormatPartition(*first, *second), second->path.string(),
          FormatPartition(*second, *first),
          std::filesystem::equivalent(first->path, second->path, ignored)
              ? "are the same file"
              : "have identical content");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckLabelCase(std::span<const DatasetEntry> entries) {
  std::map<std::string, const DatasetEntry*> first_by_folded_label;
  for (const DatasetEntry& entry : entries) {
    const DatasetEntry& first =
        *first_by_folded_label.try_emplace(FoldCase(entry.label), &entry).first->second;
    if (first.label != entry.label) {
      return InvalidArgumentError(
          "labels '{}' ({}) and '{}' ({}) differ only by case: use one spelling",
          MakeExcerpt(first.label), first.path.string(), MakeExcerpt(entry.label),
          entry.path.string());
    }
  }
  return absl::OkStatus();
}

absl::Status CheckSplitsAreDisjoint(std::span<const DatasetEntry> entries) {
  // Only files whose size also occurs in another partition are read. Missing and empty files are
  // reported when they are loaded.
  std::map<uintmax_t, EntryGroup> by_size;
  for (const DatasetEntry& entry : entries) {
    std::error_code error;
    const uintmax_t size = std::filesystem::file_size(entry.path, error);
    if (!error && size > 0) by_size[size].push_back(&entry);
  }
  for (const auto& [size, size_group] : by_size) {
    if (!SpansPartitions(size_group)) continue;
    std::map<size_t, EntryGroup> by_hash;
    for (const DatasetEntry* entry : size_group) {
      const absl::StatusOr<MappedFile> bytes = MappedFile::Open(entry->path);
      if (bytes.ok()) by_hash[std::hash<std::string_view>()(bytes->view())].push_back(entry);
    }
    for (const auto& [hash, hash_group] : by_hash) RETURN_IF_ERROR(CheckHashGroup(hash_group));
  }
  return absl::OkStatus();
}

}  // namespace anyview
