#include "core/base/errors.h"

#include <absl/strings/cord.h>

namespace anyview {
namespace {
constexpr const char* kReasonKey = "anyview/reason";
}  // namespace

absl::Status MakeStatus(const Reason& reason, const std::string& message) {
  absl::Status status(reason.code, message);
  if (!reason.name.empty())
    status.SetPayload(kReasonKey,
                      absl::Cord(absl::string_view(reason.name.data(), reason.name.size())));
  return status;
}

std::string GetReason(const absl::Status& status) {
  return std::string(status.GetPayload(kReasonKey).value_or(absl::Cord()));
}

std::string GetMessage(const absl::Status& status) { return std::string(status.message()); }

absl::Status AnnotateStatus(std::string_view subject, const absl::Status& status) {
  return MakeError({GetReason(status), status.code()}, "{}: {}", subject, GetMessage(status));
}

}  // namespace anyview
