#include "core/io/model/built_in_model.h"

#include <cstdint>

#include "core/base/errors.h"
#include "core/io/model/model_file.h"

// The assembler embeds the file as read-only data, which is not paged in until it is decoded.
asm(".pushsection .rodata\n"
    ".balign 8\n"
    ".globl anyview_built_in_model_size, anyview_built_in_model_data\n"
    ".hidden anyview_built_in_model_size, anyview_built_in_model_data\n"
    "anyview_built_in_model_size: .quad 1f - anyview_built_in_model_data\n"
    "anyview_built_in_model_data: .incbin \"" ANYVIEW_BUILT_IN_MODEL_PATH
    "\"\n"
    "1: .popsection\n");

extern "C" const uint64_t anyview_built_in_model_size;
extern "C" const char anyview_built_in_model_data[];

namespace anyview {
namespace {

absl::StatusOr<std::shared_ptr<const Model>> DecodeBuiltInModel() {
  absl::StatusOr<Model> model =
      DecodeModel({anyview_built_in_model_data, anyview_built_in_model_size});
  if (!model.ok()) return AnnotateStatus("the built-in model", model.status());
  model->name = kBuiltInModelName;
  return std::make_shared<const Model>(*std::move(model));
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Model>> LoadBuiltInModel() {
  static const auto model = DecodeBuiltInModel();
  return model;
}

}  // namespace anyview
