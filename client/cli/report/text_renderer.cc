#include "client/cli/report/text_renderer.h"

#include <fontconfig/fontconfig.h>
#include <raqm.h>

#include <algorithm>
#include <span>

namespace anyview::cli {
namespace {

constexpr size_t kMaxCodePointCount = 40;
constexpr int kSubpixelCount = 64;  // FreeType's positions are 26.6 fixed-point numbers.

std::vector<uint32_t> DecodeCodePoints(std::string_view text) {
  std::vector<uint32_t> code_points;
  while (!text.empty() && code_points.size() < kMaxCodePointCount) {
    FcChar32 code_point = 0;
    const int byte_count = FcUtf8ToUcs4(reinterpret_cast<const FcChar8*>(text.data()), &code_point,
                                        static_cast<int>(std::min<size_t>(text.size(), 4)));
    code_points.push_back(byte_count > 0 && code_point >= ' ' ? code_point : '?');
    text.remove_prefix(std::max(byte_count, 1));
  }
  return code_points;
}

// Returns Fontconfig's best sans-serif font for `code_points`, or null if there is no font.
std::shared_ptr<FcPattern> MatchFont(std::span<const uint32_t> code_points) {
  const std::shared_ptr<FcCharSet> charset(FcCharSetCreate(), FcCharSetDestroy);
  for (const uint32_t code_point : code_points) FcCharSetAddChar(charset.get(), code_point);
  const std::shared_ptr<FcPattern> pattern(
      FcNameParse(reinterpret_cast<const FcChar8*>("sans-serif:outline=true")), FcPatternDestroy);
  FcPatternAddCharSet(pattern.get(), FC_CHARSET, charset.get());
  FcConfigSubstitute(nullptr, pattern.get(), FcMatchPattern);
  FcDefaultSubstitute(pattern.get());
  FcResult result{};
  FcPattern* font = FcFontMatch(nullptr, pattern.get(), &result);
  return font == nullptr ? nullptr : std::shared_ptr<FcPattern>(font, FcPatternDestroy);
}

// Draws the glyph with its origin at (x, y), clipped to `bitmap`.
void DrawGlyph(const FT_GlyphSlotRec& glyph, int x, int y, TextBitmap& bitmap) {
  for (int row = 0; row < static_cast<int>(glyph.bitmap.rows); ++row) {
    for (int column = 0; column < static_cast<int>(glyph.bitmap.width); ++column) {
      const int target_column = x + glyph.bitmap_left + column;
      const int target_row = y - glyph.bitmap_top + row;
      if (target_column < 0 || target_column >= bitmap.width) continue;
      if (target_row < 0 || target_row >= bitmap.height) continue;
      uint8_t& coverage = bitmap.coverage[target_row * bitmap.width + target_column];
      coverage = std::max(coverage, glyph.bitmap.buffer[row * glyph.bitmap.pitch + column]);
    }
  }
}

}  // namespace

absl::StatusOr<TextRenderer> TextRenderer::Create() {
  FT_Library library = nullptr;
  if (FT_Init_FreeType(&library) != 0) return absl::InternalError("cannot initialize FreeType");
  TextRenderer renderer;
  renderer.library_.reset(library, FT_Done_FreeType);
  if (renderer.SelectFace({'0', 'a'}) == nullptr) {
    return absl::FailedPreconditionError(
        "Fontconfig found no outline font for the picture: install fonts-dejavu-core");
  }
  return renderer;
}

FT_Face TextRenderer::SelectFace(const std::vector<uint32_t>& code_points) {
  for (const auto& face : faces_) {
    const auto has_glyph = [&](uint32_t c) { return FT_Get_Char_Index(face.get(), c) != 0; };
    if (std::ranges::all_of(code_points, has_glyph)) return face.get();
  }
  const std::shared_ptr<FcPattern> font = MatchFont(code_points);
  FcChar8* path = nullptr;
  if (!font || FcPatternGetString(font.get(), FC_FILE, 0, &path) != FcResultMatch) return nullptr;
  int face_index = 0;
  FcPatternGetInteger(font.get(), FC_INDEX, 0, &face_index);
  FT_Face face = nullptr;
  if (FT_New_Face(library_.get(), reinterpret_cast<const char*>(path), face_index, &face) != 0)
    return nullptr;
  std::shared_ptr<FT_FaceRec_> owner(face, FT_Done_Face);
  return FT_IS_SCALABLE(face) ? faces_.emplace_back(std::move(owner)).get() : nullptr;
}

TextBitmap TextRenderer::Render(std::string_view text, int font_size) {
  const std::vector<uint32_t> code_points = DecodeCodePoints(text);
  FT_Face face = SelectFace(code_points);
  if (face == nullptr) face = faces_.front().get();
  FT_Set_Pixel_Sizes(face, 0, font_size);
  const std::shared_ptr<raqm_t> layout(raqm_create(), raqm_destroy);
  size_t glyph_count = 0;
  const raqm_glyph_t* first_glyph = nullptr;
  if (raqm_set_text(layout.get(), code_points.data(), code_points.size()) &&
      raqm_set_freetype_face(layout.get(), face) && raqm_layout(layout.get())) {
    first_glyph = raqm_get_glyphs(layout.get(), &glyph_count);
  }
  const std::span glyphs(first_glyph, glyph_count);

  int total_advance = 0;
  for (const raqm_glyph_t& glyph : glyphs) total_advance += glyph.x_advance;
  TextBitmap bitmap{std::max(total_advance / kSubpixelCount, 0) + 2, font_size * 5 / 4};
  bitmap.coverage.resize(static_cast<size_t>(bitmap.width) * bitmap.height);
  int pen_x = kSubpixelCount;
  for (const raqm_glyph_t& glyph : glyphs) {
    if (FT_Load_Glyph(face, glyph.index, FT_LOAD_RENDER | FT_LOAD_NO_BITMAP) == 0) {
      DrawGlyph(*face->glyph, (pen_x + glyph.x_offset + kSubpixelCount / 2) / kSubpixelCount,
                font_size - 1 - glyph.y_offset / kSubpixelCount, bitmap);
    }
    pen_x += glyph.x_advance;
  }
  return bitmap;
}

}  // namespace anyview::cli
