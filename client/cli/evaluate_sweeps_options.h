#pragma once

#include <CLI/CLI.hpp>

#include "client/cli/commands.h"

namespace anyview::cli {

// Adds the options of `evaluate` for sequences. Call it after adding all the others, which are
// then recorded in arguments.given_object_option unless they apply to sequences too.
void AddSweepEvaluationOptions(CLI::App& app, EvaluateArguments& arguments);

}  // namespace anyview::cli
