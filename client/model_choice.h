#pragma once

#include <string>

namespace anyview {

struct ModelChoice {
  std::string name;     // May be empty if the server has exactly one model.
  std::string version;  // Empty selects the current version.
};

}  // namespace anyview
