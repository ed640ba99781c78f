#pragma once

// The library's public interface, for a program that links anyview::core. See docs/embedding.md.

#include "core/base/errors.h"              // GetReason, HasReason
#include "core/cloud/point_cloud.h"        // PointCloud, Pose
#include "core/detect/find_objects.h"      // FindObjects
#include "core/io/model/built_in_model.h"  // LoadBuiltInModel
#include "core/io/model/model_file.h"      // LoadModel
#include "core/recognize/session.h"        // Session, Classify
#include "core/track/tracker.h"            // Tracker
