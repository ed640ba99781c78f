#pragma once

#include <absl/base/thread_annotations.h>
#include <absl/status/statusor.h>
#include <absl/synchronization/mutex.h>

#include <chrono>
#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "server/metrics/metrics.h"
#include "server/polling/watched_file.h"

namespace anyview {

// A model and its counters. Holding one keeps that version alive across a reload.
struct ServedModel {
  std::shared_ptr<const Model> model;
  std::shared_ptr<const ModelMetrics> metrics;
};

// The models of a directory, in memory. Thread-safe, except that Refresh must be called from one
// thread at a time.
class ModelRegistry {
 public:
  // An immutable state of the registry. All its strings are valid UTF-8.
  struct Snapshot {
    std::map<std::string, ServedModel> models;    // The latest version that loaded, by name.
    std::map<std::string, std::string> failures;  // Why the current file did not load, by name.
  };

  // An empty `directory` has no files.
  ModelRegistry(std::filesystem::path directory, Metrics& metrics,
                std::chrono::milliseconds read_timeout = kFileTimeout)
      : directory_(std::move(directory)), metrics_(metrics), read_timeout_(read_timeout) {}

  // Serves `model` from the first Refresh on, except while a file in the directory has its name.
  // Must be called before that Refresh.
  void SetBuiltInModel(const std::shared_ptr<const Model>& model);

  // Loads new and changed files, retries failed ones with exponential backoff, and unloads removed
  // ones. A read that exceeds the timeout is a failure until it completes. If the directory cannot
  // be listed, nothing changes.
  absl::Status Refresh(const std::stop_token& stop = {}) ABSL_LOCKS_EXCLUDED(mutex_);

  // An empty `name` selects the only loaded model, and an empty `version` the current one.
  absl::StatusOr<ServedModel> Find(const std::string& name, const std::string& version = "") const
      ABSL_LOCKS_EXCLUDED(mutex_);

  std::shared_ptr<const Snapshot> GetSnapshot() const ABSL_LOCKS_EXCLUDED(mutex_);

 private:
  using Listing = std::map<std::string, FileStamp>;  // By file stem.

  struct ModelFile {
    FileStamp stamp{};
    DetachedTask<std::shared_ptr<const Model>> load_task;
    ServedModel served;
    absl::Status load_status;
    int retry_interval = 0;  // In calls of Refresh.
    int refreshes_until_retry = 0;
  };

  void LoadFile(const std::string& name, ModelFile& file, const std::stop_token& stop);
  ServedModel PrepareToServe(const std::shared_ptr<const Model>& model);
  void PublishSnapshot() ABSL_LOCKS_EXCLUDED(mutex_);

  const std::filesystem::path directory_;
  Metrics& metrics_;
  const std::chrono::milliseconds read_timeout_;
  // Only Refresh reads these three.
  ServedModel built_in_;
  DetachedTask<Listing> list_task_;
  std::map<std::string, ModelFile> files_;

  mutable absl::Mutex mutex_;
  std::shared_ptr<const Snapshot> snapshot_ ABSL_GUARDED_BY(mutex_) = std::make_shared<Snapshot>();
};

}  // namespace anyview
