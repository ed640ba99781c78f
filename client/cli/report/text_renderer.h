#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming): FreeType's names.
struct FT_FaceRec_;
struct FT_LibraryRec_;
// NOLINTEND(readability-identifier-naming)

namespace anyview::cli {

// One rasterized line of text.
struct TextBitmap {
  int width = 0;
  int height = 0;
  std::vector<uint8_t> coverage;  // Row-major; 0 is the background and 255 the foreground.
};

// Rasterizes text in any script with the system's fonts: Fontconfig selects a font, Raqm does the
// shaping and the bidirectional layout, and FreeType draws the glyphs. Not thread-safe.
class TextRenderer {
 public:
  // Fails if no font is installed.
  static absl::StatusOr<TextRenderer> Create();

  // `text` is UTF-8, and is truncated to 40 code points. `font_size` is in pixels, and alone
  // determines the height. A character that no font has is drawn as the missing-glyph box.
  TextBitmap Render(std::string_view text, int font_size);

 private:
  TextRenderer() = default;

  // Returns the face that covers most of `code_points`, or null if it cannot be loaded.
  FT_FaceRec_* SelectFace(const std::vector<uint32_t>& code_points);

  std::shared_ptr<FT_LibraryRec_> library_;
  std::vector<std::shared_ptr<FT_FaceRec_>> faces_;  // The first is the default sans-serif face.
};

}  // namespace anyview::cli
