#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/cli/report/image.h"

// A self-contained HTML page without scripts. Every argument is escaped, except those named
// `markup`.
namespace anyview::cli {

std::string EscapeHtml(std::string_view text);

class HtmlPage {
 public:
  explicit HtmlPage(std::string_view title);

  void AddSection(std::string_view heading, std::string_view explanation);
  void AddTable(const std::vector<std::vector<std::string>>& rows);  // rows[0] is the header.
  // Figures flow side by side until the next section, table or line break.
  void AddFigure(std::string_view markup, std::string_view caption);
  void AddLineBreak();

  std::string Render() const { return html_ + "</body></html>\n"; }

 private:
  std::string html_;
};

// Returns an <img> element that embeds `image`, scaled to `width` CSS pixels without smoothing.
std::string MakeImageMarkup(const Image& image, double width, std::string_view description);

}  // namespace anyview::cli
