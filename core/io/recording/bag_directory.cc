#include "core/io/recording/bag_directory.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/io/files.h"
#include "core/io/natural_order.h"
#include "core/io/recording/recording_file.h"

namespace anyview {
namespace {

struct BagMetadata {
  std::vector<std::filesystem::path> files;
  std::vector<Topic> topics;
};

absl::StatusOr<BagMetadata> ReadBagMetadata(const std::filesystem::path& directory) {
  constexpr size_t kMaxMetadataBytes = 16 << 20;
  ASSIGN_OR_RETURN(const std::string text,
                   ReadFile(directory / kBagMetadataFileName, kMaxMetadataBytes));
  BagMetadata metadata;
  try {
    const YAML::Node information = YAML::Load(text)["rosbag2_bagfile_information"];
    std::set<std::filesystem::path> names;
    for (const YAML::Node& path : information["relative_file_paths"]) {
      // Up to version 3, a path starts with the name of the directory.
      const std::filesystem::path name = std::filesystem::path(path.as<std::string>()).filename();
      if (names.insert(name).second) metadata.files.push_back(directory / name);
    }
    for (const YAML::Node& entry : information["topics_with_message_count"]) {
      const YAML::Node fields = entry["topic_metadata"];
      Topic topic{fields["name"].as<std::string>(), fields["type"].as<std::string>(),
                  fields["serialization_format"].as<std::string>(),
                  entry["message_count"].as<uint64_t>()};
      RETURN_IF_ERROR(CheckTopicLimits(topic, metadata.topics.size()));
      metadata.topics.push_back(std::move(topic));
    }
  } catch (const YAML::Exception& exception) {
    return InvalidArgumentError("{}", exception.what());
  }
  if (metadata.files.empty()) return InvalidArgumentError("relative_file_paths is missing");
  return metadata;
}

// Users decompress files by hand, and some recorders list a file by its name before compression.
std::filesystem::path ResolveBagFile(const std::filesystem::path& path) {
  const std::filesystem::path alternative = path.extension() == ".zstd"
                                                ? path.parent_path() / path.stem()
                                                : std::filesystem::path(path.string() + ".zstd");
  std::error_code ignored;
  return !exists(path, ignored) && exists(alternative, ignored) ? alternative : path;
}

class BagDirectorySource final : public MessageSource {
 public:
  BagDirectorySource(BagMetadata metadata, absl::Status end_status)
      : files_(std::move(metadata.files)), end_status_(std::move(end_status)) {
    // Listing the topics of a compressed file would decompress it a second time.
    const bool is_compressed = files_.size() > 1 && files_.front().extension() == ".zstd";
    if (is_compressed && !metadata.topics.empty()) {
      topics_ = MergeTopics(std::move(metadata.topics));
      return;
    }
    // In reverse, so that the first file stays open. ReadNext reports the errors.
    for (size_t i = files_.size(); i-- > 0;) {
      absl::StatusOr<std::unique_ptr<MessageSource>> source = OpenRecordingFile(files_[i]);
      if (!source.ok()) continue;
      std::ranges::copy((*source)->topics(), std::back_inserter(topics_));
      topics_ = MergeTopics(std::move(topics_));
      if (i == 0) source_ = *std::move(source);
    }
  }

  std::string_view format() const override { return "bag-directory"; }
  const std::vector<Topic>& topics() const override { return topics_; }

  void SelectTopics(std::span<const Topic> selection) override {
    selection_.assign(selection.begin(), selection.end());
    if (source_ != nullptr) source_->SelectTopics(selection_);
  }

  absl::StatusOr<std::optional<Message>> ReadNext() override {
    for (; file_index_ < files_.size(); ++file_index_, source_.reset()) {
      const std::filesystem::path& path = files_[file_index_];
      if (source_ == nullptr) {
        absl::StatusOr<std::unique_ptr<MessageSource>> source = OpenRecordingFile(path);
        if (!source.ok()) {
          ++file_index_;
          return AnnotateStatus(path.filename().string(), source.status());
        }
        source_ = *std::move(source);
        source_->SelectTopics(selection_);
      }
      absl::StatusOr<std::optional<Message>> message = source_->ReadNext();
      if (!message.ok()) return AnnotateStatus(path.filename().string(), message.status());
      if (message->has_value()) return message;
    }
    RETURN_IF_ERROR(std::exchange(end_status_, absl::OkStatus()));
    return std::nullopt;
  }

 private:
  std::vector<std::filesystem::path> files_;
  absl::Status end_status_;  // Returned after the last message.
  std::vector<Topic> topics_;
  std::vector<Topic> selection_;
  size_t file_index_ = 0;
  std::unique_ptr<MessageSource> source_;  // Of files_[file_index_], if it is open.
};

}  // namespace

absl::StatusOr<std::unique_ptr<MessageSource>> OpenBagDirectory(
    const std::filesystem::path& directory) {
  absl::StatusOr<BagMetadata> metadata = ReadBagMetadata(directory);
  if (metadata.ok()) {
    std::ranges::transform(metadata->files, metadata->files.begin(), ResolveBagFile);
    return std::make_unique<BagDirectorySource>(*std::move(metadata), absl::OkStatus());
  }
  absl::Status status = AnnotateStatus(kBagMetadataFileName, metadata.status());
  std::vector<std::filesystem::path> files = ListFiles(directory, HasRecordingExtension);
  if (files.empty()) return status;
  SortInNaturalOrder(files);
  if (absl::IsNotFound(status)) {
    // Unlike the other containers, a database does not show whether the recorder closed it.
    status = files.back().extension() == ".db3"
                 ? MakeTruncationError("metadata.yaml, which the recorder writes last, is missing")
                 : absl::OkStatus();
  }
  return std::make_unique<BagDirectorySource>(BagMetadata{std::move(files)}, std::move(status));
}

}  // namespace anyview
