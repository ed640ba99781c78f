#include "core/io/dataset/dataset.h"

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/cloud/shape_file.h"
#include "core/io/files.h"
#include "core/io/text.h"

namespace anyview {
namespace {

namespace fs = std::filesystem;

// Exceeds the depth of any real layout, and terminates symbolic link cycles.
constexpr size_t kMaxDirectoryDepth = 6;

bool IsHidden(const std::string& name) {
  return name.starts_with('.') || name.starts_with("~$") || name == "__MACOSX" ||
         name == "__pycache__";
}

// Documentation (.txt) and glTF buffers (.bin) have the same extensions as point files.
bool IsAuxiliaryFile(const fs::path& file, bool directory_has_gltf) {
  const std::string name = ToLower(file.filename().string());
  const auto has_prefix = [&](std::string_view prefix) { return name.starts_with(prefix); };
  const bool is_documentation =
      name.ends_with(".txt") &&
      (has_prefix("readme") || has_prefix("licen") || has_prefix("notes") || has_prefix("copying"));
  return !HasShapeExtension(file) || is_documentation ||
         (directory_has_gltf && name.ends_with(".bin"));
}

// The label is the first path component that is not a split name, so both CLASS/train and
// train/CLASS are accepted.
absl::Status ListDirectory(const fs::path& directory, const DatasetEntry& inherited, size_t depth,
                           std::vector<DatasetEntry>& entries) {
  std::error_code error;
  std::vector<fs::path> children;
  for (fs::directory_iterator it(directory, error); !error && it != fs::directory_iterator();
       it.increment(error)) {
    if (!IsHidden(it->path().filename().string())) children.push_back(it->path());
  }
  if (error) return InvalidArgumentError("cannot list {}: {}", directory.string(), error.message());
  std::ranges::sort(children);
  const bool has_gltf = std::ranges::any_of(
      children, [](const fs::path& p) { return GetLowercaseExtension(p) == "gltf"; });
  const bool has_evaluation_split = std::ranges::any_of(children, [](const fs::path& p) {
    return ParseSplit(p.filename().string()).value_or(Split::kTrain) != Split::kTrain;
  });
  for (const fs::path& child : children) {
    DatasetEntry entry = inherited;
    if (!fs::is_directory(child, error)) {
      entry.path = child;
      if (!entry.label.empty() && !IsAuxiliaryFile(child, has_gltf))
        entries.push_back(std::move(entry));
      continue;
    }
    const std::string name = child.filename().string();
    // "train" is a class if its siblings are classes, such as "bus" and "tram".
    const std::optional<Split> split = ParseSplit(name);
    if (split && (!entry.label.empty() || has_evaluation_split || children.size() == 1)) {
      entry.split = *split;
    } else if (entry.label.empty()) {
      if (!IsUtf8(name))
        return InvalidArgumentError("the name of the class directory '{}' is not UTF-8",
                                    MakeExcerpt(name));
      entry.label = NormalizeUnicode(name);
    }
    if (depth == kMaxDirectoryDepth)
      return InvalidArgumentError(
          "{} is more than {} directories deep: check for a symbolic link cycle", child.string(),
          kMaxDirectoryDepth);
    RETURN_IF_ERROR(ListDirectory(child, entry, depth + 1, entries));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<DatasetEntry>> ListUncheckedEntries(const fs::path& path,
                                                               const std::string& encoding) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) {
    std::vector<DatasetEntry> entries;
    RETURN_IF_ERROR(ListDirectory(path, {}, 0, entries));
    if (entries.empty()) {
      return InvalidArgumentError(
          "found no point or mesh files in class directories: the expected layout is "
          "DATA/CLASS/FILE");
    }
    return entries;
  }
  ASSIGN_OR_RETURN(const MappedFile bytes, MappedFile::Open(path));
  std::string storage;
  ASSIGN_OR_RETURN(const std::string_view text, DecodeText(bytes.view(), encoding, storage));
  return ParseManifest(text, path.parent_path());
}

}  // namespace

std::optional<Split> ParseSplit(std::string_view text) {
  const std::string name = ToLower(text);
  if (name == "train" || name == "training") return Split::kTrain;
  if (name == "val" || name == "valid" || name == "validation") return Split::kValidation;
  if (name == "test" || name == "testing") return Split::kTest;
  return std::nullopt;
}

ReadOptions DatasetEntry::OverrideOptions(ReadOptions defaults) const {
  if (unit) defaults.unit = unit;
  if (up) defaults.up = up;
  if (sensor) defaults.sensor = sensor;
  return defaults;
}

absl::StatusOr<std::vector<DatasetEntry>> ListDataset(const fs::path& path,
                                                      const std::string& encoding) {
  ASSIGN_OR_RETURN(std::vector<DatasetEntry> entries, ListUncheckedEntries(path, encoding));
  RETURN_IF_ERROR(CheckLabelCase(entries));
  RETURN_IF_ERROR(CheckSplitsAreDisjoint(entries));
  return entries;
}

}  // namespace anyview
