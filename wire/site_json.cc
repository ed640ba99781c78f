#include "wire/site_json.h"

#include <google/protobuf/util/json_util.h>

#include <tuple>

#include "core/base/errors.h"
#include "wire/track_conversions.h"

namespace anyview {

absl::StatusOr<Site> ParseSiteJson(std::string_view json) {
  if (json.starts_with("\xef\xbb\xbf")) json.remove_prefix(3);
  v1::Site message;
  const auto status = google::protobuf::util::JsonStringToMessage(std::string(json), &message);
  if (!status.ok())
    return MakeError(reason::kBadSite, "invalid site JSON: {}", std::string(status.message()));
  return FromMessage(message);
}

std::string FormatSiteJson(const Site& site) {
  v1::Site message;
  ToMessage(site, message);
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = true;
  options.always_print_primitive_fields = true;
  std::string json;
  // It fails only for a name that is not UTF-8, which ParseSiteJson never returns.
  std::ignore = google::protobuf::util::MessageToJsonString(message, &json, options);
  return json;
}

}  // namespace anyview
