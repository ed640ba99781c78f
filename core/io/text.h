#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Line, field and number parsing for all text formats. Nothing depends on the process's locale.
namespace anyview {

// Returns `bytes` as UTF-8 without a byte-order mark. A byte-order mark takes precedence over
// `encoding`, an iconv name. The result is a view of `bytes` if no conversion is needed, and
// otherwise of `storage`. Returns BAD_ENCODING if the conversion fails.
absl::StatusOr<std::string_view> DecodeText(std::string_view bytes, const std::string& encoding,
                                            std::string& storage);

bool IsUtf8(std::string_view text);

// NFC and NFD. macOS decomposes file names; most other systems compose them.
enum class UnicodeForm : uint8_t { kComposed, kDecomposed };

// Returns `text` unchanged if it is not UTF-8.
std::string NormalizeUnicode(const std::string& text, UnicodeForm form = UnicodeForm::kComposed);

// Applies Unicode case folding and NFC. Returns `text` unchanged if it is not UTF-8.
std::string FoldCase(const std::string& text);

// Removes leading and trailing spaces, control characters and no-break spaces.
std::string_view TrimWhitespace(std::string_view text);

// Converts ASCII letters only.
std::string ToLower(std::string_view text);

// Returns a short, printable prefix of `text`, for error messages.
std::string MakeExcerpt(std::string_view text);

// Iterates over lines that end in LF, CRLF or CR.
class LineReader {
 public:
  explicit LineReader(std::string_view text);

  // Returns nullopt at the end of the text.
  std::optional<std::string_view> ReadLine();
  // Returns the next line that is not empty once its '#' comment and whitespace are removed.
  std::optional<std::string_view> ReadContentLine();

  // The 1-based number of the last line read.
  size_t line_number() const { return line_number_; }
  std::string_view remaining() const { return remaining_; }

 private:
  std::string_view remaining_;
  char terminator_ = '\n';
  size_t line_number_ = 0;
};

// Removes and returns the first whitespace-separated token of `text`; empty if there is none.
std::string_view ConsumeToken(std::string_view& text);

// Removes and returns the first token of `text` if it is a number.
std::optional<double> ConsumeNumber(std::string_view& text);

// Splits `line` into trimmed fields without their enclosing double quotes. Escaped quotes ("")
// are not unescaped. A `delimiter` of ' ' matches any run of whitespace.
void SplitFields(std::string_view line, char delimiter, std::vector<std::string_view>& fields);

// Parses all of `text` in the C locale. "nan" and "inf" are accepted.
std::optional<double> ParseNumber(std::string_view text);
std::optional<uint64_t> ParseUnsigned(std::string_view text);

// Like ParseNumber, with `decimal_mark` ('.' or ','), thousands separators and U+2212 as minus.
std::optional<double> ParseLocalizedNumber(std::string_view text, char decimal_mark);

}  // namespace anyview
