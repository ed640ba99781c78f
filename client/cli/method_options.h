#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

#include "core/evaluate/cross_validation.h"

// The flags of each method. Nothing else in `train`, `remove` or `evaluate` names a method.
namespace anyview::cli {

// Adds --method, and the options that apply to only some methods.
void AddMethodOptions(CLI::App& app, TrainOptions& train);

void AddNormOption(CLI::App& app, int& norm);

// Makes `option` exclude the options of `app` that an existing model has already fixed.
void ExcludeModelOptions(CLI::App& app, CLI::Option& option);

struct ExperimentSpec {
  std::string title;
  std::vector<std::string> axes;  // Each in the syntax of --sweep.
};

// Returns the experiments of `evaluate --paper`, and sets the options that they have in common.
std::vector<ExperimentSpec> ConfigurePaperExperiments(EvaluationOptions& options);

}  // namespace anyview::cli
