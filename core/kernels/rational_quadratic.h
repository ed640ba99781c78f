#pragma once

namespace anyview {

// The rational quadratic kernel (1 + d²/8)^-8. It approximates the Gaussian kernel exp(-d²), but
// vectorizes and rounds identically on every CPU.
inline float EvaluateRationalQuadraticKernel(float squared_distance) {
  float power = 1 / (1 + squared_distance / 8);
  power *= power;
  power *= power;
  return power * power;
}

}  // namespace anyview
