#include "core/io/model/stored_model.h"

#include <gmock/gmock.h>

#include <cmath>
#include <functional>

#include "core/base/errors.h"
#include "core/methods/registry.h"
#include "core/recognize/session.h"
#include "tests/support/samples.h"
#include "tests/support/small_model.h"

namespace anyview {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// Calls `visit` for each non-empty repeated field, recursing into the first element of each.
void ForEachRepeatedField(Message& message,
                          const std::function<void(Message&, const FieldDescriptor*)>& visit) {
  const auto& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    if (field->message_type() != nullptr) {
      ForEachRepeatedField(field->is_repeated()
                               ? *reflection.MutableRepeatedMessage(&message, field, 0)
                               : *reflection.MutableMessage(&message, field),
                           visit);
    }
    if (field->is_repeated()) visit(message, field);
  }
}

TEST(StoredModelTest, RejectsEveryShortenedArrayOfEveryMethod) {
  for (const MethodRegistration* method : GetRegisteredMethods()) {
    v1::StoredModel stored = SerializeModel(*SampleModel(std::string(method->name)));
    int array_count = 0;
    ForEachRepeatedField(stored, [&](Message& parent, const FieldDescriptor* field) {
      if (field->name() == "probes") return;  // Any number of validation views is valid.
      const std::string original = parent.SerializeAsString();
      parent.GetReflection()->RemoveLast(&parent, field);
      EXPECT_TRUE(absl::IsInvalidArgument(DeserializeModel(stored).status())) << field->full_name();
      ASSERT_TRUE(parent.ParseFromString(original));
      ++array_count;
    });
    EXPECT_GT(array_count, 5) << method->name;
  }
}

TEST(StoredModelTest, NamesTheInconsistentPart) {
  using Stored = v1::StoredModel;
  const std::vector<std::pair<std::function<void(Stored&)>, std::string>> corruptions = {
      {[](Stored& m) { m.clear_kernel(); }, "no method"},
      {[](Stored& m) { m.add_classes(); }, "3 classes"},
      {[](Stored& m) { m.mutable_upright()->set_step(0); }, "lattice step"},
      {[](Stored& m) { m.mutable_upright()->set_cell_cap(0); }, "cell cap"},
      {[](Stored& m) { m.mutable_upright()->set_full_intensity(1); }, "816 features"},
      {[](Stored& m) { m.mutable_calibration()->set_sharpness(std::nanf("")); },
       "inverse_temperature"},
      {[](Stored& m) { m.mutable_calibration()->mutable_settling_weights()->Resize(48 + 4, 0); },
       "48 or 56 values"},
      {[](Stored& m) { m.mutable_calibration()->add_usual_familiarity(0); }, "3 values"},
      {[](Stored& m) { m.mutable_calibration()->mutable_one_class()->set_slope(1); },
       "requires 1 class"},
      {[](Stored& m) { m.mutable_kernel()->mutable_votes()->set_weights(0, std::nanf("")); },
       "finite weights"},
      {[](Stored& m) { m.mutable_kernel()->mutable_landmarks()->add_bias(1); }, "classifier"}};
  for (const auto& [corrupt, expected_message] : corruptions) {
    Stored stored = SerializeModel(SmallModel());
    corrupt(stored);
    EXPECT_THAT(GetMessage(DeserializeModel(stored).status()),
                ::testing::HasSubstr(expected_message));
  }
}

TEST(StoredModelTest, OneClassModelWithoutItsCalibrationKeepsAConfidenceOf1) {
  const std::vector<std::string> other_classes = {"bus", "person", "van"};
  v1::StoredModel stored = SerializeModel(
      RemoveClasses(*SampleModel(kSeparationMethodName), other_classes, 0.05).value());
  const auto compute_confidence = [&] {
    const auto model = std::make_shared<Model>(DeserializeModel(stored).value());
    return Classify(model, SampleScan("person")).value().confidence();
  };
  EXPECT_LT(compute_confidence(), 0.1);
  stored.mutable_calibration()->clear_one_class();
  EXPECT_EQ(compute_confidence(), 1);
}

}  // namespace
}  // namespace anyview
