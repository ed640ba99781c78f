#pragma once

#include <string>
#include <string_view>

// Control characters here are those that can drive a terminal or forge a log line: C0, DEL, C1 (as
// UTF-8 or as a lone byte), line and paragraph separators, and bidirectional overrides, embeddings
// and isolates. All other bytes are preserved, whether or not they are valid UTF-8.
namespace anyview {

std::string ReplaceControlCharacters(std::string_view text, char replacement = '?');

// Replaces each control character by its \uXXXX escape, which preserves the value of compact JSON.
std::string EscapeControlCharacters(std::string_view text);

}  // namespace anyview
