#include "client/cli/train_inputs.h"

#include <algorithm>
#include <iterator>
#include <map>

#include "client/cli/dataset_loading.h"
#include "client/cli/sweep_inputs.h"
#include "core/base/errors.h"
#include "core/base/status_macros.h"

namespace anyview::cli {
namespace {

absl::StatusOr<std::vector<DatasetEntry>> SelectTrainingEntries(std::vector<DatasetEntry> entries,
                                                                const std::string& held_out_fold) {
  if (!held_out_fold.empty()) {
    if (std::ranges::count(entries, held_out_fold, &DatasetEntry::fold) == 0)
      return InvalidArgumentError("the data set has no fold '{}'", held_out_fold);
    RETURN_IF_ERROR(CheckFoldsAreDisjoint(entries));
    std::erase_if(entries, [&](const DatasetEntry& entry) { return entry.fold == held_out_fold; });
  }
  std::erase_if(entries, [](const DatasetEntry& entry) { return entry.split != Split::kTrain; });
  return entries;
}

absl::StatusOr<std::vector<SweepEntry>> ListTrainingSweeps(const std::string& sequence,
                                                           const ReadOptions& options,
                                                           FileGuard& guard) {
  ASSIGN_OR_RETURN(auto sweeps, ListSweepInputs({&sequence, 1}, options, guard));
  std::erase_if(sweeps, [](const SweepEntry& entry) { return !entry.info.is_labeled; });
  if (sweeps.empty()) return InvalidArgumentError("{} has no labelled sweep", sequence);
  return sweeps;
}

}  // namespace

std::vector<DatasetEntry> TrainInputs::ListLabels() const {
  std::map<std::string, std::string> first_sources;
  for (const DatasetEntry& entry : examples) first_sources.try_emplace(entry.label, entry.path);
  for (const SweepEntry& entry : sweeps) {
    for (const LabeledBox& box : entry.info.boxes) first_sources.try_emplace(box.label, box.source);
  }
  std::vector<DatasetEntry> entries;
  entries.reserve(first_sources.size());
  for (const auto& [label, source] : first_sources) entries.push_back({source, label});
  return entries;
}

absl::StatusOr<TrainInputs> ListTrainInputs(const TrainArguments& arguments, FileGuard& guard) {
  TrainInputs inputs;
  size_t dataset_count = 0;
  for (const std::string& path : arguments.inputs) {
    if (IsSequence(path)) {
      ASSIGN_OR_RETURN(auto sweeps, ListTrainingSweeps(path, arguments.read_options, guard));
      std::ranges::move(sweeps, std::back_inserter(inputs.sweeps));
    } else {
      ASSIGN_OR_RETURN(auto entries, ListEntries({path, arguments.read_options}, guard));
      std::ranges::move(entries, std::back_inserter(inputs.examples));
      ++dataset_count;
    }
  }
  // ListDataset has checked each data set on its own.
  if (dataset_count > 1) RETURN_IF_ERROR(CheckSplitsAreDisjoint(inputs.examples));
  ASSIGN_OR_RETURN(inputs.examples,
                   SelectTrainingEntries(std::move(inputs.examples), arguments.held_out_fold));
  return inputs;
}

}  // namespace anyview::cli
