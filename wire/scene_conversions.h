#pragma once

#include <absl/status/statusor.h>

#include "anyview/v1/scene.pb.h"
#include "core/recognize/find.h"

namespace anyview {

void ToMessage(const Box& box, v1::Box& message);
Box FromMessage(const v1::Box& message);

void ToMessage(const Ground& ground, v1::Ground& message);
Ground FromMessage(const v1::Ground& message);

void ToMessage(const Search& search, v1::FindObjectsRequest& message);
Search ExtractSearch(const v1::FindObjectsRequest& message);

void ToMessage(const Findings& findings, v1::FindObjectsResponse& message);
absl::StatusOr<Findings> FromMessage(const v1::FindObjectsResponse& message);

}  // namespace anyview
