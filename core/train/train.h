#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string>

#include "core/base/parallel.h"
#include "core/recognize/model.h"
#include "core/train/example.h"
#include "core/train/train_options.h"

namespace anyview {

// Returns INVALID_ARGUMENT for an unknown method, a value out of range, or an option that belongs
// to another method.
absl::Status Validate(const TrainOptions& options);

// Returns the traits of options.method, or the default traits if no method has that name.
MethodTraits GetMethodTraits(const TrainOptions& options);

// The same examples and options give the same model, with any thread count. Its name and version
// are empty until it is loaded from a file.
absl::StatusOr<Model> Train(std::span<const Example* const> examples, const TrainOptions& options,
                            const Execution& execution = {}, const SkipHandler& on_skip = {});

// Whether AddClasses and RemoveClasses accept `model`.
bool HasEditableClasses(const Model& model);

// Returns `base` with the examples' classes added; a class with the same label is replaced. The
// method and configuration are those of `base`. Fails unless that method has a ClassEditor.
absl::StatusOr<Model> AddClasses(const Model& base, std::span<const Example* const> examples,
                                 const TrainOptions& options, const Execution& execution = {},
                                 const SkipHandler& on_skip = {});

// Returns `base` without the classes `labels`, recalibrated. Fails like AddClasses.
absl::StatusOr<Model> RemoveClasses(const Model& base, std::span<const std::string> labels,
                                    double unknown_rate);

}  // namespace anyview
