#include "client/cli/predictions.h"

#include <fmt/format.h>

#include <cmath>

#include "core/io/csv.h"

namespace anyview::cli {

std::string FormatPredictionRows(std::span<const FoldResult> results, const std::string& setting) {
  std::string text;
  for (const FoldResult& result : results) {
    for (const TestResult& test : result.tests) {
      const std::string verdict_cells =
          test.verdict.ok() ? fmt::format("{},{},{}", EscapeCsvCell(test.verdict->label()),
                                          test.verdict->confidence(), test.verdict->unknown)
                            : ",,";
      text += fmt::format("{},{},{},{},{},{}\n", EscapeCsvCell(test.example->name),
                          EscapeCsvCell(test.example->label), verdict_cells,
                          EscapeCsvCell(result.fold), result.repeat_index, EscapeCsvCell(setting));
    }
  }
  return text;
}

std::string EncodeFeatureMatrix(std::span<const FoldResult> results) {
  size_t row_count = 0;
  size_t column_count = 0;
  for (const FoldResult& result : results) {
    row_count += result.tests.size();
    for (const TestResult& test : result.tests)
      column_count = std::max(column_count, test.features.size());
  }
  // Format version 1.0 with a 118-byte header, so that the data start at offset 128.
  std::string bytes("\x93NUMPY\x01\x00\x76\x00", 10);
  bytes += fmt::format(
      "{:117}\n", fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}",
                              row_count, column_count));
  for (const FoldResult& result : results) {
    for (const TestResult& test : result.tests) {
      std::vector<float> row = test.features;
      row.resize(column_count, NAN);
      bytes.append(reinterpret_cast<const char*>(row.data()), column_count * sizeof(float));
    }
  }
  return bytes;
}

}  // namespace anyview::cli
