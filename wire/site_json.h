#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "core/track/site.h"

// The contents of a site file: the JSON form of the API's Site message.
namespace anyview {

// `json` is UTF-8, with or without a byte order mark. Fails with BAD_SITE for malformed JSON or an
// unknown key, which the message names, and with the errors of Validate(Site).
absl::StatusOr<Site> ParseSiteJson(std::string_view json);

// ParseSiteJson restores a valid `site` exactly.
std::string FormatSiteJson(const Site& site);

}  // namespace anyview
