#pragma once

#include <CLI/CLI.hpp>
#include <map>

#include "client/cli/commands.h"
#include "client/cli/hints.h"
#include "core/base/errors.h"

// Options that several commands share.
namespace anyview::cli {

// Adds an option that is converted by `parse`, which maps a string to an absl::StatusOr<Value>.
template <typename Value, typename Parse>
CLI::Option* AddParsedOption(CLI::App& app, const std::string& name, Value& value, Parse parse,
                             const std::string& help) {
  return app.add_option_function<std::string>(
      name,
      [name, &value, parse](const std::string& text) {
        auto parsed = parse(text);
        if (!parsed.ok()) throw CLI::ValidationError(name, FormatError(parsed.status()));
        value = *std::move(parsed);
      },
      help);
}

template <typename Value>
void AddChoiceOption(CLI::App& app, const std::string& name, Value& value,
                     const std::map<std::string, Value>& choices, const std::string& help) {
  app.add_option_function<std::string>(
         name, [&value, choices](const std::string& text) { value = choices.at(text); }, help)
      ->check(CLI::IsMember(choices));
}

void AddReadOptions(CLI::App& app, ReadOptions& options);
void AddRecordingOptions(CLI::App& app, RecordingOptions& options);
void AddFileOptions(CLI::App& app, FileArguments& arguments);
void AddDatasetOptions(CLI::App& app, DatasetArguments& arguments);
void AddTrainOptions(CLI::App& app, TrainOptions& train);
void AddSensorOptions(CLI::App& app, SensorSpec& sensor, const std::string& heading);
void AddUnknownRateOption(CLI::App& app, double& rate);
void AddJsonOption(CLI::App& app, bool& json);
void AddSeedOption(CLI::App& app, uint64_t& seed);
void AddThreadsOption(CLI::App& app, int& threads);
// Returns the --server option.
CLI::Option* AddServerOptions(CLI::App& app, ServerArguments& server);

}  // namespace anyview::cli
