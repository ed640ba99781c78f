#pragma once

#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/recognize/verdict.h"
#include "core/train/train.h"

// The built-in sample shapes, simulated scans of them, and models trained on them.
namespace anyview {

Mesh SampleMesh(std::string_view label, uint64_t seed = 1);

// Returns one mesh for each label.
std::vector<Example> SampleExamples(const std::vector<std::string>& labels);

// Returns a spinning lidar's scan of SampleMesh(label, seed), with a pose and intensities.
PointCloud SampleScan(std::string_view label, uint64_t seed = 1);

// Returns SampleScan(label, i) for i in [0, count), named {label}{i}.
std::vector<Example> SampleScanExamples(const std::string& label, int count);

std::vector<const Example*> GetPointers(const std::vector<Example>& examples);

// Calls Train, with at most 3,000 views.
absl::StatusOr<Model> TrainOn(const std::vector<Example>& examples, TrainOptions options = {},
                              int threads = 0);

// Returns a model of bus, car, person and van, with an empty name and version. The build trains one
// for each method (train_sample_models.cc), so that no test process has to.
std::shared_ptr<const Model> SampleModel(const std::string& method = kUprightMethodName);

// Splits a random permutation of the rows into chunks of random sizes, including 0.
std::vector<PointCloud> ShuffleAndChunk(const PointCloud& cloud, Random& random);

// Returns `text` without the characters that GoogleTest forbids in a test's name.
std::string FormatTestName(std::string_view text);

void PrintTo(const Verdict& verdict, std::ostream* out);

}  // namespace anyview
