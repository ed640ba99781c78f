#pragma once

#include <span>
#include <string_view>

#include "core/methods/method.h"

// The list of methods. For each NAME, the method's directory defines kNAMERegistration (declared
// below) and GetNAMETrainer (core/train/trainer.h); a missing definition is a link error. It is a
// macro so that inference and training, which are linked separately, share one list.
#define ANYVIEW_FOR_EACH_METHOD(METHOD) \
  METHOD(Upright)                       \
  METHOD(Separation)                    \
  METHOD(Range)                         \
  METHOD(Vhog)                          \
  METHOD(AnyPose)

namespace anyview {

#define ANYVIEW_DECLARE_REGISTRATION(NAME) extern const MethodRegistration k##NAME##Registration;
ANYVIEW_FOR_EACH_METHOD(ANYVIEW_DECLARE_REGISTRATION)
#undef ANYVIEW_DECLARE_REGISTRATION

// In the order of the list.
std::span<const MethodRegistration* const> GetRegisteredMethods();

// Returns null if no method has this name.
const MethodRegistration* FindMethod(std::string_view name);

}  // namespace anyview
