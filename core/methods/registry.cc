#include "core/methods/registry.h"

#include <algorithm>
#include <array>

namespace anyview {

std::span<const MethodRegistration* const> GetRegisteredMethods() {
#define ANYVIEW_REGISTRATION_ADDRESS(NAME) &k##NAME##Registration,
  static constexpr std::array kMethods = {ANYVIEW_FOR_EACH_METHOD(ANYVIEW_REGISTRATION_ADDRESS)};
#undef ANYVIEW_REGISTRATION_ADDRESS
  return kMethods;
}

const MethodRegistration* FindMethod(std::string_view name) {
  const std::span methods = GetRegisteredMethods();
  const auto found = std::ranges::find(methods, name, &MethodRegistration::name);
  return found == methods.end() ? nullptr : *found;
}

}  // namespace anyview
