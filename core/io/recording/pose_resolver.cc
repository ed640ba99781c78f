#include "core/io/recording/pose_resolver.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/base/status_macros.h"
#include "core/io/recording/reasons.h"
#include "core/io/recording/topic_selection.h"

namespace anyview {
namespace {

// The names of REP 105, with or without a prefix such as "robot1/".
bool IsFixedFrameName(std::string_view frame) {
  const std::string_view name = frame.substr(frame.rfind('/') + 1);
  return name.starts_with("odom") || name == "map" || name == "world" || name == "earth";
}

struct FixedFrames {
  std::optional<std::string> named;   // The nearest ancestor with the name of a fixed frame.
  std::optional<std::string> moving;  // The farthest ancestor whose transform has changed.
};

// Being on the tf topic is not enough: a constant transform is usually a mount.
FixedFrames FindFixedFrames(const TransformTree& transforms, const std::string& sensor_frame) {
  FixedFrames frames;
  for (const auto& [frame, history] : transforms.ListAncestors(sensor_frame)) {
    if (history->is_static()) continue;
    if (!frames.named && IsFixedFrameName(frame)) frames.named = frame;
    if (history->has_changed()) frames.moving = frame;
  }
  return frames;
}

bool IsStaticTopic(const Topic& topic) { return topic.name.ends_with("_static"); }

}  // namespace

absl::StatusOr<std::unique_ptr<PoseResolver>> PoseResolver::Create(std::span<const Topic> topics,
                                                                   const std::string& cloud_topic,
                                                                   RecordingOptions options,
                                                                   const std::optional<Pose>& mount,
                                                                   TransformTree transforms) {
  std::unique_ptr<PoseResolver> resolver(new PoseResolver);
  options.frame = std::string(NormalizeRosName(options.frame));
  std::vector<Topic>& selection = resolver->topics_;
  if (!options.odometry_topic.empty()) {
    ASSIGN_OR_RETURN(
        selection.emplace_back(),
        FindNamedTopic(FilterTopics(topics, {MessageKind::kOdometry, MessageKind::kStampedPose}),
                       options.odometry_topic, "Odometry or PoseStamped"));
  } else {
    selection = FilterTopics(topics, {MessageKind::kOdometry});
  }
  resolver->odometry_.resize(selection.size());
  std::ranges::move(SelectTransformTopics(topics, cloud_topic), std::back_inserter(selection));
  resolver->options_ = std::move(options);
  resolver->transforms_ = std::move(transforms);
  resolver->mount_.SetStatic(mount.value_or(Pose{}));
  if (resolver->options_.ignore_poses ||
      (!resolver->options_.requests_poses() && selection.empty())) {
    selection.clear();
    resolver->is_source_chosen_ = true;
  }
  return resolver;
}

void PoseResolver::AddMessage(size_t topic_index, std::span<const TransformMessage> transforms,
                              double log_time) {
  for (const auto& [header, child_frame, pose] : transforms) {
    if (!Validate(pose).ok()) continue;
    const double time = header.stamp == 0 ? log_time : header.stamp;
    if (topic_index < odometry_.size()) {
      Odometry& odometry = odometry_[topic_index];
      if (!odometry.has_messages) odometry = {true, header.frame, child_frame};
      if (odometry.frame == header.frame && odometry.child_frame == child_frame)
        odometry.history.AddSample(time, log_time, pose);
    } else if (PoseHistory* history = transforms_.FindOrAddEdge(header.frame, child_frame)) {
      if (IsStaticTopic(topics_[topic_index])) {
        history->SetStatic(pose);
      } else {
        history->AddSample(time, log_time, pose);
      }
    }
  }
}

bool PoseResolver::IsComplete(const RosHeader& sweep, double log_time) {
  // ComputePose repeats a failed choice, and returns the error.
  if (!is_source_chosen_ && IsSourceEvident(sweep.frame))
    ChooseSource(sweep, log_time).IgnoreError();
  if (!source_) return is_source_chosen_;
  const TransformChain* chain = GetChain(sweep.frame);
  return chain != nullptr && std::ranges::all_of(*chain, [&](const TransformLink& link) {
           return link.history->IsComplete(GetLookupTime(sweep, log_time));
         });
}

absl::StatusOr<std::optional<Pose>> PoseResolver::ComputePose(const RosHeader& sweep,
                                                              double log_time) {
  if (!is_source_chosen_) RETURN_IF_ERROR(ChooseSource(sweep, log_time));
  if (!source_) return std::nullopt;
  const TransformChain* chain = GetChain(sweep.frame);
  if (chain == nullptr) {
    return MakeError(reason::kMissingTransform, "no transform connects frame '{}' to '{}'",
                     sweep.frame, source_->frame);
  }
  const double time = GetLookupTime(sweep, log_time);
  Pose pose;
  for (const auto& [history, is_inverted] : *chain) {
    const std::optional<Pose> step = history->ComputePose(time);
    if (!step) {
      return MakeError(reason::kMissingTransform,
                       "the transform from frame '{}' to '{}' has no sample within {} s of {:.3f}",
                       sweep.frame, source_->frame, PoseHistory::kMaxExtrapolationSeconds, time);
    }
    pose = ComposePoses(is_inverted ? InvertPose(*step) : *step, pose);
  }
  RETURN_IF_ERROR(Validate(pose));
  return pose;
}

void PoseResolver::Notify(const std::string& notice) const {
  if (options_.on_notice) options_.on_notice(notice);
}

std::vector<size_t> PoseResolver::ListConnectedOdometry(const std::string& frame,
                                                        const std::string& sensor_frame) const {
  std::vector<size_t> indices;
  for (size_t i = 0; i < odometry_.size(); ++i) {
    const Odometry& odometry = odometry_[i];
    if (FindOdometryChain(odometry, frame.empty() ? odometry.frame : frame, sensor_frame))
      indices.push_back(i);
  }
  return indices;
}

void PoseResolver::SetSource(const std::string& frame, std::optional<size_t> odometry_index) {
  odometry_index_ = odometry_index;
  source_ = {.frame = frame};
  if (!odometry_index) return;
  source_->odometry_topic = topics_[*odometry_index].name;
  if (frame.empty()) source_->frame = odometry_[*odometry_index].frame;
}

bool PoseResolver::IsSourceEvident(const std::string& sensor_frame) {
  const size_t odometry_count = std::ranges::count(odometry_, true, &Odometry::has_messages);
  const std::pair key(sensor_frame, transforms_.edge_count() + odometry_count);
  if (std::exchange(evidence_key_, key) == key) return false;
  const std::string& frame = options_.frame;
  if (options_.odometry_topic.empty()) {
    if (frame.empty() ? FindFixedFrames(transforms_, sensor_frame).named.has_value()
                      : transforms_.FindChain(frame, sensor_frame).has_value())
      return true;
    if (!std::ranges::all_of(std::span(topics_).subspan(odometry_.size()), IsStaticTopic))
      return false;
    if (odometry_.empty()) return frame.empty();
  }
  return odometry_.size() == 1 && !ListConnectedOdometry(frame, sensor_frame).empty();
}

absl::Status PoseResolver::ChooseSource(const RosHeader& sweep, double log_time) {
  if (options_.requests_poses()) {
    RETURN_IF_ERROR(ChooseRequestedSource(sweep.frame));
  } else {
    InferSource(sweep.frame);
  }
  is_source_chosen_ = true;
  if (source_) CheckClocks(sweep, log_time);
  return absl::OkStatus();
}

absl::Status PoseResolver::ChooseRequestedSource(const std::string& sensor_frame) {
  const std::string& frame = options_.frame;
  if (options_.odometry_topic.empty() && transforms_.FindChain(frame, sensor_frame)) {
    SetSource(frame, std::nullopt);
    return absl::OkStatus();
  }
  std::vector<size_t> indices = ListConnectedOdometry(frame, sensor_frame);
  if (indices.empty()) {
    uses_mount_ = true;
    indices = ListConnectedOdometry(frame, sensor_frame);
    uses_mount_ = indices.size() == 1;
  }
  if (indices.size() > 1) {
    return MakeError(reason::kMissingTransform, "several odometry topics reach frame '{}', of: {}",
                     frame, FormatTopicList(std::span(topics_).first(odometry_.size())));
  }
  if (indices.empty()) {
    if (frame.empty())
      return MakeError(reason::kMissingTransform, "{} has no valid pose yet", topics_[0].name);
    std::vector<std::string> frames = transforms_.ListConnectedFrames(sensor_frame);
    for (const size_t i : ListConnectedOdometry("", sensor_frame))
      frames.insert(frames.begin(), odometry_[i].frame);
    return MakeError(reason::kMissingTransform,
                     "no transform connects frame '{}' to '{}'; the connected frames are: {}",
                     sensor_frame, frame, FormatNameList(frames));
  }
  SetSource(frame, indices.front());
  if (uses_mount_ && mount_.ComputePose(0) == Pose{}) {
    Notify(fmt::format("tf does not place frame '{}' on the platform of {}: assuming the identity",
                       sensor_frame, source_->odometry_topic));
  }
  return absl::OkStatus();
}

void PoseResolver::InferSource(const std::string& sensor_frame) {
  const auto [named_frame, moving_frame] = FindFixedFrames(transforms_, sensor_frame);
  const std::vector<size_t> indices = ListConnectedOdometry("", sensor_frame);
  if (!named_frame && indices.size() == 1) {
    SetSource("", indices.front());
  } else if (named_frame || moving_frame) {
    SetSource(named_frame ? *named_frame : *moving_frame, std::nullopt);
  }
  if (source_) {
    Notify(fmt::format("using the poses of {}, in frame '{}'",
                       odometry_index_ ? source_->odometry_topic : "tf", source_->frame));
  } else if (!odometry_.empty()) {
    Notify(fmt::format("using no poses: {} of the odometry topics ({}) {} connected to frame '{}'",
                       indices.empty() ? "none" : "several",
                       FormatTopicList(std::span(topics_).first(odometry_.size())),
                       indices.empty() ? "is" : "are", sensor_frame));
  } else {
    Notify(fmt::format("using no poses: tf shows no motion of frame '{}'", sensor_frame));
  }
}

void PoseResolver::CheckClocks(const RosHeader& sweep, double log_time) {
  const TransformChain* chain = GetChain(sweep.frame);
  if (chain == nullptr) return;
  for (const TransformLink& link : *chain) {
    clock_offset_ = link.history->FindClockMismatch(sweep.stamp, log_time);
    if (!clock_offset_) continue;
    Notify(fmt::format(
        "the clocks of the sweeps and the poses differ by {:.1f} s: matching them by log time",
        std::abs(sweep.stamp - log_time - *clock_offset_)));
    return;
  }
}

std::optional<TransformChain> PoseResolver::FindOdometryChain(
    const Odometry& odometry, const std::string& frame, const std::string& sensor_frame) const {
  if (!odometry.has_messages) return std::nullopt;
  std::optional<TransformChain> chain =
      uses_mount_ ? TransformChain{{&mount_}}
                  : transforms_.FindChain(odometry.child_frame, sensor_frame);
  const std::optional<TransformChain> suffix = transforms_.FindChain(frame, odometry.frame);
  if (!chain || !suffix) return std::nullopt;
  chain->push_back({&odometry.history});
  chain->insert(chain->end(), suffix->begin(), suffix->end());
  return chain;
}

const TransformChain* PoseResolver::GetChain(const std::string& sensor_frame) {
  if (std::pair key(sensor_frame, transforms_.edge_count()); chain_key_ != key) {
    chain_key_ = std::move(key);
    chain_ = odometry_index_
                 ? FindOdometryChain(odometry_[*odometry_index_], source_->frame, sensor_frame)
                 : transforms_.FindChain(source_->frame, sensor_frame);
  }
  return chain_ ? &*chain_ : nullptr;
}

double PoseResolver::GetLookupTime(const RosHeader& sweep, double log_time) const {
  return clock_offset_ ? log_time + *clock_offset_ : sweep.stamp;
}

}  // namespace anyview
