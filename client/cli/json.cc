#include "client/cli/json.h"

#include <fmt/format.h>

#include "core/io/control_characters.h"
#include "core/io/text.h"

namespace anyview::cli {

std::string SerializeJson(const Json& json) {
  return EscapeControlCharacters(json.dump(-1, ' ', false, Json::error_handler_t::replace));
}

double WidenToShortestDecimal(float value) {
  return ParseNumber(fmt::format("{}", value)).value_or(value);
}

}  // namespace anyview::cli
