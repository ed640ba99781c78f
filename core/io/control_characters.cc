#include "core/io/control_characters.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <cstdint>

namespace anyview {
namespace {

bool IsControlCodePoint(int32_t code_point) {
  return code_point < 0x20 || (code_point >= 0x7f && code_point <= 0x9f) ||
         (code_point >= 0x2028 && code_point <= 0x202e) ||
         (code_point >= 0x2066 && code_point <= 0x2069);
}

std::string SubstituteControlCharacters(std::string_view text, const auto& make_substitute) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
    int32_t code_point = bytes[0];
    utf8proc_ssize_t length = 1;
    if (code_point >= 0x80) length = utf8proc_iterate(bytes, std::ssize(text), &code_point);
    if (length < 0) {  // Invalid UTF-8: interpret one byte as ISO 8859-1.
      code_point = bytes[0];
      length = 1;
    }
    if (IsControlCodePoint(code_point)) {
      result += make_substitute(code_point);
    } else {
      result.append(text.data(), length);
    }
    text.remove_prefix(length);
  }
  return result;
}

}  // namespace

std::string ReplaceControlCharacters(std::string_view text, char replacement) {
  return SubstituteControlCharacters(text, [=](int32_t /*code_point*/) { return replacement; });
}

std::string EscapeControlCharacters(std::string_view text) {
  return SubstituteControlCharacters(
      text, [](int32_t code_point) { return fmt::format("\\u{:04x}", code_point); });
}

}  // namespace anyview
