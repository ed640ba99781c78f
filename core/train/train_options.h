#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "core/methods/any_pose/any_pose_config.h"
#include "core/methods/histogram/histogram_config.h"
#include "core/methods/upright/upright_config.h"
#include "core/methods/vhog/vhog_train_options.h"
#include "core/simulate/sensor_spec.h"

namespace anyview {

struct TrainOptions {
  std::string method = kUprightMethodName;  // A name in the registry.
  uint64_t seed = 1;
  // If unset, the method's default is used.
  std::optional<double> lattice_step;
  std::optional<size_t> cell_cap;
  // The fraction of in-distribution objects that are reported as unknown; 0 disables the flag.
  double unknown_rate = 0.05;
  SensorSpec sensor;  // The simulated sensor that scans meshes.
  // The clouds are dense, complete shapes, and are scanned like meshes.
  bool render_clouds = false;
  // If false, training is several times faster, and only a final verdict's label is meaningful.
  bool calibrate = true;

  // Each is read by the trainers of the corresponding directory of core/methods.
  UprightTrainOptions upright;
  HistogramTrainOptions histogram;
  WholeShapeTrainOptions whole_shape;
  VhogTrainOptions vhog;
};

}  // namespace anyview
