// Writes the files that SampleModel loads: train-sample-models OUTPUT_DIRECTORY

#include <cstdio>

#include "core/base/errors.h"
#include "core/io/files.h"
#include "core/io/model/model_file.h"
#include "core/methods/registry.h"
#include "tests/support/samples.h"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::vector examples = anyview::SampleExamples({"bus", "car", "person", "van"});
  for (const anyview::MethodRegistration* method : anyview::GetRegisteredMethods()) {
    const auto model = anyview::TrainOn(examples, {.method = std::string(method->name)});
    const absl::Status status =
        model.ok() ? anyview::WriteFile(fmt::format("{}/{}.anyview", argv[1], method->name),
                                        anyview::EncodeModel(*model))
                   : model.status();
    if (!status.ok()) {
      fmt::print(stderr, "{}: {}\n", method->name, anyview::GetMessage(status));
      return 1;
    }
  }
  return 0;
}
