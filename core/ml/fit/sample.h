#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace anyview {

struct Sample {
  enum class Kind : uint8_t {
    kTypical,    // A complete view from the expected input distribution.
    kAugmented,  // A complete view with augmentation.
    kPartial,    // A prefix of a view.
  };

  std::vector<float> features;
  size_t label = 0;
  size_t fold = 0;
  Kind kind = Kind::kTypical;
};

}  // namespace anyview
