#include "wire/scene_conversions.h"

#include "core/base/status_macros.h"
#include "wire/conversions.h"
#include "wire/geometry_conversions.h"

namespace anyview {

void ToMessage(const Box& box, v1::Box& message) {
  ToMessage(box.centre, *message.mutable_centre());
  ToMessage(box.size, *message.mutable_size());
  message.set_heading(box.heading);
}

Box FromMessage(const v1::Box& message) {
  return {FromMessage(message.centre()), FromMessage(message.size()), message.heading()};
}

void ToMessage(const Ground& ground, v1::Ground& message) {
  message.set_tilt(ground.tilt);
  message.set_height(ground.height);
}

Ground FromMessage(const v1::Ground& message) { return {message.tilt(), message.height()}; }

void ToMessage(const Search& search, v1::FindObjectsRequest& message) {
  if (search.region) {
    ToMessage(search.region->min, *message.mutable_region()->mutable_min());
    ToMessage(search.region->max, *message.mutable_region()->mutable_max());
  }
  message.set_min_points(std::clamp<size_t>(search.min_points, 1, kMaxSweepPointCount + 1));
  message.set_min_size(search.min_size);
  message.set_max_size(search.max_size == 0 ? std::numeric_limits<double>::min() : search.max_size);
}

Search ExtractSearch(const v1::FindObjectsRequest& message) {
  Search search{.min_size = message.min_size()};
  if (message.has_region())
    search.region = {FromMessage(message.region().min()), FromMessage(message.region().max())};
  if (message.min_points() != 0) search.min_points = message.min_points();
  if (message.max_size() != 0) search.max_size = message.max_size();
  return search;
}

void ToMessage(const Findings& findings, v1::FindObjectsResponse& message) {
  const Scene& scene = findings.scene;
  ToMessage(scene.pose, *message.mutable_pose());
  if (scene.ground) ToMessage(*scene.ground, *message.mutable_ground());
  message.set_points_dropped(scene.points_dropped);
  for (size_t i = 0; i < scene.clusters.size(); ++i) {
    const auto& [rows, box, clearance, estimated_box, detection_score] = scene.clusters[i];
    v1::FoundObject& object = *message.add_objects();
    ToMessage(findings.verdicts[i], *object.mutable_verdict());
    ToMessage(box, *object.mutable_box());
    ToMessage(estimated_box, *object.mutable_estimated_box());
    object.set_detection_score(detection_score);
    object.mutable_rows()->Add(rows.begin(), rows.end());
    object.set_clearance(clearance);
  }
}

absl::StatusOr<Findings> FromMessage(const v1::FindObjectsResponse& message) {
  Findings findings{
      {.pose = FromMessage(message.pose()), .points_dropped = message.points_dropped()}};
  if (message.has_ground()) findings.scene.ground = FromMessage(message.ground());
  for (const v1::FoundObject& object : message.objects()) {
    ASSIGN_OR_RETURN(Verdict verdict, FromMessage(object.verdict()));
    Cluster cluster{{object.rows().begin(), object.rows().end()},
                    FromMessage(object.box()),
                    object.clearance(),
                    FromMessage(object.estimated_box()),
                    object.detection_score()};
    // An older server has no detector: these are the values of a model without one.
    if (!object.has_estimated_box()) {
      cluster.estimated_box = cluster.box;
      cluster.detection_score = verdict.unknown ? 0 : verdict.confidence();
    }
    findings.scene.clusters.push_back(std::move(cluster));
    findings.verdicts.push_back(std::move(verdict));
  }
  return findings;
}

}  // namespace anyview
