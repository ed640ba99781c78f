#include "server/models/model_registry.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_join.h>
#include <spdlog/spdlog.h>
#include <utf8proc.h>

#include <algorithm>
#include <set>

#include "core/base/errors.h"
#include "core/io/model/model_file.h"

namespace anyview {
namespace {

constexpr int kMaxRetryInterval = 32;
constexpr size_t kMaxListedModelNames = 20;

// Protobuf strings and Prometheus labels must be UTF-8, but a file name can be any bytes.
bool IsValidUtf8Name(const std::string& text) {
  return utf8proc_decompose(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                            static_cast<utf8proc_ssize_t>(text.size()), nullptr, 0, {}) >= 0;
}

std::string EscapeUnlessUtf8(const std::string& text) {
  return IsValidUtf8Name(text) ? text : absl::CHexEscape(text);
}

// Truncates and escapes a request's text for use in a status message.
std::string QuoteRequestText(const std::string& text) {
  return fmt::format("'{}'", absl::CHexEscape(text.substr(0, 100)));
}

absl::StatusOr<std::map<std::string, FileStamp>> ListModelFiles(
    const std::filesystem::path& directory) {
  std::map<std::string, FileStamp> listing;
  if (directory.empty()) return listing;
  std::error_code error;
  for (std::filesystem::directory_iterator it(directory, error); !error && it != end(it);
       it.increment(error)) {
    const std::string name = it->path().stem().string();
    if (it->path().extension() == kModelExtension && !name.starts_with('.'))
      listing[name] = ReadFileStamp(it->path());
  }
  if (error) return InvalidArgumentError("{}", error.message());
  return listing;
}

absl::Status MakeModelLookupError(const ModelRegistry::Snapshot& snapshot,
                                  const std::string& name) {
  const auto failure = name.empty() && snapshot.models.empty() && snapshot.failures.size() == 1
                           ? snapshot.failures.begin()
                           : snapshot.failures.find(name);
  if (failure != snapshot.failures.end()) {
    return MakeError(reason::kDamagedModel, "model {} could not be loaded: {}",
                     QuoteRequestText(failure->first), failure->second);
  }
  std::vector<std::string> names;
  for (const auto& [loaded_name, served] : snapshot.models) {
    if (names.size() < kMaxListedModelNames) names.push_back(loaded_name);
  }
  return MakeError(reason::kUnknownModel, "{}; the server has: {}",
                   name.empty() ? "no model was named" : "unknown model " + QuoteRequestText(name),
                   names.empty() ? "none" : absl::StrJoin(names, ", "));
}

// Returns the labels of `model` that `other` lacks, as a list. Either may be null.
std::string ListExclusiveLabels(const Model* model, const Model* other) {
  std::set<std::string> labels;
  if (model != nullptr) {
    for (const ObjectClass& object_class : model->classes) labels.insert(object_class.label);
  }
  if (other != nullptr) {
    for (const ObjectClass& object_class : other->classes) labels.erase(object_class.label);
  }
  return absl::StrJoin(labels, ", ");
}

// Logs the classes that each name gained and lost. A loss is a warning, because no verdict has that
// label any more.
void LogModelChanges(const ModelRegistry::Snapshot& before, const ModelRegistry::Snapshot& after) {
  std::map<std::string, std::pair<const Model*, const Model*>> models_by_name;
  for (const auto& [name, served] : before.models) models_by_name[name].first = served.model.get();
  for (const auto& [name, served] : after.models) models_by_name[name].second = served.model.get();
  const auto get_version = [](const Model* model) { return model ? model->version : "none"; };
  for (const auto& [name, models] : models_by_name) {
    const auto [old_model, new_model] = models;
    if (get_version(old_model) == get_version(new_model)) continue;
    const std::string added = ListExclusiveLabels(new_model, old_model);
    const std::string removed = ListExclusiveLabels(old_model, new_model);
    spdlog::log(
        removed.empty() ? spdlog::level::info : spdlog::level::warn,
        "model {} changed from version {} to {}; classes added: [{}]; classes removed: [{}]", name,
        get_version(old_model), get_version(new_model), added, removed);
  }
}

}  // namespace

absl::Status ModelRegistry::Refresh(const std::stop_token& stop) {
  const absl::StatusOr<Listing> listing = list_task_.Run(
      [directory = directory_] { return ListModelFiles(directory); }, stop, read_timeout_);
  if (!listing.ok())
    return AnnotateStatus("cannot list the model directory " + directory_.string(),
                          listing.status());
  std::erase_if(files_, [&](const auto& entry) { return !listing->contains(entry.first); });
  for (const auto& [name, stamp] : *listing) {
    if (stop.stop_requested()) return absl::OkStatus();
    const auto [entry, is_new] = files_.try_emplace(name);
    ModelFile& file = entry->second;
    if (std::exchange(file.stamp, stamp) != stamp || is_new) {
      file.load_task.Abandon();
      file.retry_interval = 0;
      LoadFile(name, file, stop);
    } else if (!file.load_status.ok() &&
               (file.load_task.is_pending() || --file.refreshes_until_retry <= 0)) {
      LoadFile(name, file, stop);
    }
  }
  PublishSnapshot();
  return absl::OkStatus();
}

void ModelRegistry::LoadFile(const std::string& name, ModelFile& file,
                             const std::stop_token& stop) {
  const std::filesystem::path path = directory_ / (name + std::string(kModelExtension));
  const absl::StatusOr<std::shared_ptr<const Model>> loaded =
      IsValidUtf8Name(name)
          ? file.load_task.Run([path] { return LoadModel(path); }, stop, read_timeout_)
          : InvalidArgumentError("the file name is not valid UTF-8; rename the file");
  const bool status_changed = std::exchange(file.load_status, loaded.status()) != loaded.status();
  if (!loaded.ok()) {
    if (status_changed) {
      spdlog::error("{}: {}", EscapeUnlessUtf8(path.string()), GetMessage(loaded.status()));
    }
    if (file.load_task.is_pending()) return;
    file.retry_interval = std::clamp(2 * file.retry_interval, 1, kMaxRetryInterval);
    file.refreshes_until_retry = file.retry_interval;
    return;
  }
  file.served = PrepareToServe(*loaded);
}

void ModelRegistry::SetBuiltInModel(const std::shared_ptr<const Model>& model) {
  built_in_ = PrepareToServe(model);
}

ServedModel ModelRegistry::PrepareToServe(const std::shared_ptr<const Model>& model) {
  spdlog::info("serving model {} version {}: {}, {} classes", model->name, model->version,
               model->method_name(), model->classes.size());
  return {model, metrics_.RegisterModel(*model)};
}

void ModelRegistry::PublishSnapshot() {
  auto snapshot = std::make_shared<Snapshot>();
  std::vector<const Model*> models;
  for (const auto& [name, file] : files_) {
    if (file.served.model) {
      snapshot->models[name] = file.served;
      models.push_back(file.served.model.get());
    }
    if (!file.load_status.ok())
      snapshot->failures[EscapeUnlessUtf8(name)] = EscapeUnlessUtf8(GetMessage(file.load_status));
  }
  if (built_in_.model && !files_.contains(built_in_.model->name)) {
    snapshot->models[built_in_.model->name] = built_in_;
    models.push_back(built_in_.model.get());
  }
  metrics_.SetModels(models, snapshot->failures.size());
  LogModelChanges(*GetSnapshot(), *snapshot);
  const absl::MutexLock lock(&mutex_);
  snapshot_ = std::move(snapshot);
}

absl::StatusOr<ServedModel> ModelRegistry::Find(const std::string& name,
                                                const std::string& version) const {
  const std::shared_ptr<const Snapshot> snapshot = GetSnapshot();
  const auto& models = snapshot->models;
  const auto entry = name.empty() && models.size() == 1 ? models.begin() : models.find(name);
  if (entry == models.end()) return MakeModelLookupError(*snapshot, name);
  const ServedModel& served = entry->second;
  if (!version.empty() && version != served.model->version) {
    return MakeError(reason::kUnknownVersion, "model {} has version {}, not {}",
                     QuoteRequestText(entry->first), served.model->version,
                     QuoteRequestText(version));
  }
  return served;
}

std::shared_ptr<const ModelRegistry::Snapshot> ModelRegistry::GetSnapshot() const {
  const absl::MutexLock lock(&mutex_);
  return snapshot_;
}

}  // namespace anyview
