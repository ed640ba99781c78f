#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "core/detect/find_objects.h"
#include "core/detect/scene.h"
#include "core/recognize/session.h"
#include "tests/support/small_model.h"
#include "wire/conversions.h"

// Parses a Points message, classifies it as one object, and searches it as a sweep.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const auto model = std::make_shared<const anyview::Model>(anyview::SmallModel());
  anyview::v1::Points message;
  if (!message.ParseFromArray(data, static_cast<int>(size))) return 0;
  const auto cloud = anyview::FromMessage(message);
  if (!cloud.ok()) return 0;
  if (cloud->size() != anyview::GetPointCount(message)) std::abort();
  const auto verdict = anyview::Classify(model, *cloud);
  if (verdict.ok() && !std::isfinite(verdict->confidence())) std::abort();
  anyview::FindObjects(model, *cloud, {.min_points = 1},
                       anyview::Background(anyview::SliceRows(*cloud, 0, 4)))
      .IgnoreError();
  return 0;
}
