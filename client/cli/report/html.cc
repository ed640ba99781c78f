#include "client/cli/report/html.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

namespace anyview::cli {
namespace {

constexpr std::string_view kPageStyleSheet = R"(
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 1200px; margin: 2em auto; padding: 0 1em }
h1, figcaption, th, td { overflow-wrap: break-word }
h2 { margin: 2em 0 0 }
p { max-width: 52em }
figure { display: inline-block; vertical-align: bottom; margin: 0 14px 14px 0; max-width: 100% }
figcaption { font-size: 13px; color: #555; width: 0; min-width: 100% }
img { image-rendering: pixelated }
img, svg { display: block; max-width: 100%; height: auto }
table { border-collapse: collapse; margin: 1em 0; font-variant-numeric: tabular-nums }
th, td { padding: 3px 14px 3px 0; text-align: right; border-bottom: 1px solid #ddd }
th:first-child, td:first-child { text-align: left }
)";

}  // namespace

std::string EscapeHtml(std::string_view text) {
  return absl::StrReplaceAll(
      {text.data(), text.size()},
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

HtmlPage::HtmlPage(std::string_view title)
    : html_(fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title><style>{1}</style></head><body><h1>{0}</h1>
)",
                        EscapeHtml(title), kPageStyleSheet)) {}

void HtmlPage::AddSection(std::string_view heading, std::string_view explanation) {
  html_ += fmt::format("<h2>{}</h2><p>{}</p>\n", EscapeHtml(heading), EscapeHtml(explanation));
}

void HtmlPage::AddTable(const std::vector<std::vector<std::string>>& rows) {
  html_ += "<table>";
  for (const auto& row : rows) {
    html_ += "<tr>";
    for (const std::string& cell : row)
      html_ += fmt::format("<{0}>{1}</{0}>", &row == rows.data() ? "th" : "td", EscapeHtml(cell));
    html_ += "</tr>";
  }
  html_ += "</table>\n";
}

void HtmlPage::AddFigure(std::string_view markup, std::string_view caption) {
  html_ +=
      fmt::format("<figure>{}<figcaption>{}</figcaption></figure>\n", markup, EscapeHtml(caption));
}

void HtmlPage::AddLineBreak() { html_ += "<br>\n"; }

std::string MakeImageMarkup(const Image& image, double width, std::string_view description) {
  return fmt::format(R"(<img width="{:.0f}" alt="{}" src="data:image/png;base64,{}">)", width,
                     EscapeHtml(description), absl::Base64Escape(image.EncodePng()));
}

}  // namespace anyview::cli
