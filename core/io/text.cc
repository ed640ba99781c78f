#include "core/io/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <iconv.h>
#include <utf8proc.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <memory>

#include "core/base/status_macros.h"
#include "core/io/reasons.h"

namespace anyview {
namespace {

constexpr std::string_view kNoBreakSpace = "\u00a0";

bool IsAscii(char c) { return static_cast<unsigned char>(c) < 0x80; }

bool IsWhitespace(char c) { return static_cast<unsigned char>(c) <= ' '; }

absl::StatusOr<std::string> ConvertToUtf8(std::string_view bytes, const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1)
    return MakeError(reason::kBadEncoding, "unknown encoding '{}'", encoding);
  std::string text(3 * bytes.size(), 0);
  char* input = const_cast<char*>(bytes.data());
  char* output = text.data();
  size_t input_remaining = bytes.size();
  size_t output_remaining = text.size();
  iconv(converter, &input, &input_remaining, &output, &output_remaining);
  iconv_close(converter);
  if (input_remaining > 0)
    return MakeError(reason::kBadEncoding, "the byte at offset {} is not valid {}",
                     bytes.size() - input_remaining, encoding);
  text.resize(text.size() - output_remaining);
  return text;
}

// Returns false unless every separator precedes a group of exactly three digits.
bool RemoveThousandsSeparators(std::string& number, char decimal_mark) {
  const size_t start = number.find_first_not_of("+-");
  const std::string separators = {decimal_mark == '.' ? ',' : '.', ' ', '\''};
  const size_t first = number.find_first_of(separators);
  if (first == std::string::npos) return true;
  const size_t end = std::min(number.find(decimal_mark), number.size());
  if (first == start || first > start + 3 || number[start] == '0' || first > end ||
      (end - first) % 4 != 0)
    return false;
  const char separator = number[first];
  for (size_t i = end; i > first; i -= 4) {
    if (number[i - 4] != separator) return false;
    number.erase(i - 4, 1);
  }
  return true;
}

// Returns `text` unchanged if it is not UTF-8.
std::string MapUnicode(const std::string& text, int options) {
  uint8_t* mapped = nullptr;
  const utf8proc_ssize_t length =
      utf8proc_map(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &mapped,
                   static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE));
  const std::unique_ptr<uint8_t, void (*)(void*)> owner(mapped, std::free);
  return length < 0 ? text : std::string(mapped, mapped + length);
}

}  // namespace

absl::StatusOr<std::string_view> DecodeText(std::string_view bytes, const std::string& encoding,
                                            std::string& storage) {
  if (bytes.starts_with("\xef\xbb\xbf")) return bytes.substr(3);
  const bool is_utf16 = bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
  if (!is_utf16 && encoding.empty()) return bytes;
  ASSIGN_OR_RETURN(storage, ConvertToUtf8(bytes, is_utf16 ? "UTF-16" : encoding));
  return storage;
}

bool IsUtf8(std::string_view text) {
  return std::ranges::all_of(text, IsAscii) || ConvertToUtf8(text, "UTF-8").ok();
}

std::string NormalizeUnicode(const std::string& text, UnicodeForm form) {
  return MapUnicode(text, form == UnicodeForm::kComposed ? UTF8PROC_COMPOSE : UTF8PROC_DECOMPOSE);
}

std::string FoldCase(const std::string& text) {
  return MapUnicode(text, UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD);
}

std::string_view TrimWhitespace(std::string_view text) {
  while (!text.empty() && (IsWhitespace(text.front()) || text.starts_with(kNoBreakSpace))) {
    text.remove_prefix(IsWhitespace(text.front()) ? 1 : kNoBreakSpace.size());
  }
  while (!text.empty() && (IsWhitespace(text.back()) || text.ends_with(kNoBreakSpace))) {
    text.remove_suffix(IsWhitespace(text.back()) ? 1 : kNoBreakSpace.size());
  }
  return text;
}

std::string ToLower(std::string_view text) {
  return absl::AsciiStrToLower({text.data(), text.size()});
}

std::string MakeExcerpt(std::string_view text) {
  constexpr size_t kMaxLength = 60;
  std::string excerpt(text.substr(0, kMaxLength));
  const bool is_utf8 = IsUtf8(excerpt);
  for (char& c : excerpt) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= 0x80 ? !is_utf8 : !absl::ascii_isprint(byte)) c = c == '\t' ? ' ' : '?';
  }
  return text.size() > kMaxLength ? excerpt + "..." : excerpt;
}

LineReader::LineReader(std::string_view text) : remaining_(text) {
  // Binary data may follow a text header, so only the first line terminator is examined.
  const size_t end = text.find_first_of("\r\n");
  const size_t after = text.find_first_not_of('\r', end);
  if (end != std::string_view::npos && (after == std::string_view::npos || text[after] != '\n'))
    terminator_ = '\r';
}

std::optional<std::string_view> LineReader::ReadLine() {
  if (remaining_.empty()) return std::nullopt;
  const size_t end = std::min(remaining_.find(terminator_), remaining_.size());
  std::string_view line = remaining_.substr(0, end);
  remaining_.remove_prefix(std::min(end + 1, remaining_.size()));
  while (line.ends_with('\r')) line.remove_suffix(1);
  ++line_number_;
  return line;
}

std::optional<std::string_view> LineReader::ReadContentLine() {
  while (const auto line = ReadLine()) {
    const std::string_view content = TrimWhitespace(line->substr(0, line->find('#')));
    if (!content.empty()) return content;
  }
  return std::nullopt;
}

std::string_view ConsumeToken(std::string_view& text) {
  const char* start = std::ranges::find_if_not(text, IsWhitespace);
  const char* end = std::find_if(start, text.end(), IsWhitespace);
  text = {end, text.end()};
  return {start, end};
}

std::optional<double> ConsumeNumber(std::string_view& text) {
  const char* start = std::ranges::find_if_not(text, IsWhitespace);
  if (start != text.end() && *start == '+') ++start;
  double number = 0;
  const auto [end, error] = std::from_chars(start, text.end(), number);
  if (error != std::errc() || (end != text.end() && !IsWhitespace(*end))) return std::nullopt;
  text = {end, text.end()};
  return number;
}

void SplitFields(std::string_view line, char delimiter, std::vector<std::string_view>& fields) {
  fields.clear();
  const bool split_on_whitespace = delimiter == ' ';
  const auto is_delimiter = [&](char c) {
    return split_on_whitespace ? IsWhitespace(c) : c == delimiter;
  };
  for (const char* cursor = line.begin();; ++cursor) {
    cursor = std::find_if(cursor, line.end(), [&](char c) {
      return !IsWhitespace(c) || (c == delimiter && !split_on_whitespace);
    });
    if (split_on_whitespace && cursor == line.end()) return;
    const char* start = cursor;
    if (cursor != line.end() && *cursor == '"') {
      bool in_quotes = true;
      for (++cursor; cursor != line.end() && (in_quotes || !is_delimiter(*cursor)); ++cursor)
        in_quotes ^= *cursor == '"';
    } else {
      cursor = std::find_if(cursor, line.end(), is_delimiter);
    }
    std::string_view field = TrimWhitespace({start, cursor});
    if (field.size() >= 2 && field.front() == '"' && field.back() == '"')
      field = TrimWhitespace(field.substr(1, field.size() - 2));
    fields.push_back(field);
    if (cursor == line.end()) return;
  }
}

std::optional<double> ParseNumber(std::string_view text) {
  const std::optional<double> number = ConsumeNumber(text);
  return text.empty() ? number : std::nullopt;
}

std::optional<uint64_t> ParseUnsigned(std::string_view text) {
  uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  return error == std::errc() && end == text.end() ? std::optional(count) : std::nullopt;
}

std::optional<double> ParseLocalizedNumber(std::string_view text, char decimal_mark) {
  if (decimal_mark == '.') {
    if (const auto number = ParseNumber(text)) return number;
  }
  std::string normalized(text);
  if (!std::ranges::all_of(text, IsAscii)) {
    absl::StrReplaceAll({{"\u2212", "-"}, {"\u00a0", " "}, {"\u202f", " "}, {"\u2019", "'"}},
                        &normalized);
  }
  if (!RemoveThousandsSeparators(normalized, decimal_mark)) return std::nullopt;
  std::ranges::replace(normalized, decimal_mark, '.');
  return ParseNumber(normalized);
}

}  // namespace anyview
