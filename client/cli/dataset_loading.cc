#include "client/cli/dataset_loading.h"

#include <algorithm>
#include <map>
#include <set>

#include "client/cli/console.h"
#include "client/cli/hints.h"
#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/cloud/shape_file.h"
#include "core/io/text.h"
#include "core/recognize/view_checks.h"

namespace anyview::cli {
namespace {

absl::StatusOr<Shape> ReadDatasetShape(const DatasetEntry& entry, const ReadOptions& options,
                                       bool sample_meshes) {
  ASSIGN_OR_RETURN(Shape shape, ReadShape(entry.path, entry.OverrideOptions(options)));
  if (!sample_meshes) return shape;
  ASSIGN_OR_RETURN(PointCloud cloud, ConvertToPointCloud(std::move(shape), true));
  return Shape{std::move(cloud)};
}

}  // namespace

absl::StatusOr<std::vector<DatasetEntry>> ListEntries(const DatasetArguments& arguments,
                                                      FileGuard& guard) {
  auto entries = ListDataset(arguments.dataset_path, arguments.read_options.encoding);
  if (!entries.ok()) return AnnotateStatus(arguments.dataset_path, entries.status());
  guard.AddInput(arguments.dataset_path);
  for (const DatasetEntry& entry : *entries) guard.AddInput(entry.path);
  return entries;
}

absl::Status CheckFoldsAreDisjoint(std::vector<DatasetEntry> entries) {
  // ListDataset has already compared the training split with the others.
  std::erase_if(entries, [](const DatasetEntry& entry) { return entry.split != Split::kTrain; });
  for (DatasetEntry& entry : entries) {
    if (entry.fold.empty()) entry.fold = "(none)";
  }
  return CheckSplitsAreDisjoint(entries);
}

absl::Status CheckLabelCaseMatchesModel(std::span<const DatasetEntry> entries, const Model& model) {
  std::set<std::string> labels;
  for (const DatasetEntry& entry : entries) labels.insert(entry.label);
  std::map<std::string, std::string> model_labels_by_folded_label;
  for (const auto& model_class : model.classes) {
    labels.erase(model_class.label);
    model_labels_by_folded_label[FoldCase(model_class.label)] = model_class.label;
  }
  for (const std::string& label : labels) {
    const auto match = model_labels_by_folded_label.find(FoldCase(label));
    if (match == model_labels_by_folded_label.end()) continue;
    return InvalidArgumentError(
        "labels '{}' (data set) and '{}' (model) differ only by case: use the model's spelling",
        label, match->second);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::optional<Example>>> LoadExamples(
    std::span<const DatasetEntry> entries, const DatasetArguments& arguments, bool sample_meshes) {
  std::vector<absl::StatusOr<Shape>> shapes(entries.size());
  MakeExecutionWithProgress(arguments.threads).ForEach("reading", entries.size(), [&](size_t i) {
    shapes[i] = ReadDatasetShape(entries[i], arguments.read_options, sample_meshes);
  });
  std::set<std::string> readable_labels;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (shapes[i].ok()) readable_labels.insert(entries[i].label);
  }
  // If every file fails, the cause is usually shared, such as missing columns: report it once.
  if (readable_labels.empty() && !entries.empty())
    return AnnotateStatus("no file could be read: " + entries[0].path.string(), shapes[0].status());

  std::vector<std::optional<Example>> examples(entries.size());
  absl::Status status;
  for (size_t i = 0; i < entries.size(); ++i) {
    const std::string name = entries[i].path.string();
    if (shapes[i].ok()) {
      examples[i] = Example{name, entries[i].label, *std::move(shapes[i])};
      continue;
    }
    ReportError("skipped " + name, shapes[i].status());
    if (!readable_labels.contains(entries[i].label))
      status = InvalidArgumentError("no file of class '{}' could be read", entries[i].label);
  }
  RETURN_IF_ERROR(status);
  return examples;
}

SkipHandler MakeSkipReporter(const std::string& prefix) {
  return [prefix](const Example& example, const absl::Status& cause) {
    const absl::Status status = AnnotateStatus(prefix + example.name, cause);
    if (NeedsMorePoints(cause)) {
      PrintDiagnostic("anyview: " + FormatError(status));
    } else {
      ReportError(status);
    }
  };
}

}  // namespace anyview::cli
