#include "core/io/control_characters.h"

#include <gtest/gtest.h>

namespace anyview {
namespace {

TEST(ControlCharactersTest, ReplacesEachControlCharacterOnce) {
  using std::string_literals::operator""s;
  EXPECT_EQ(ReplaceControlCharacters("a\0\n\x1b\x7fz"s), "a????z");
  // CSI as UTF-8 and as a lone byte, and U+2028 LINE SEPARATOR.
  EXPECT_EQ(ReplaceControlCharacters("\xc2\x9b \x9b \xe2\x80\xa8", '_'), "_ _ _");
}

TEST(ControlCharactersTest, PreservesOtherText) {
  // The continuation bytes of these UTF-8 characters are in the C1 range. 0xE9 is ISO 8859-1.
  for (const char* text : {"größer", "自転車", "caf\xe9", ""})
    EXPECT_EQ(ReplaceControlCharacters(text), text);
}

TEST(ControlCharactersTest, EscapesAsJson) {
  EXPECT_EQ(EscapeControlCharacters("\x7f\xc2\x9bé"), R"(\u007f\u009bé)");
}

}  // namespace
}  // namespace anyview
