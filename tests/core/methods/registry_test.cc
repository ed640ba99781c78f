#include "core/methods/registry.h"

#include <gmock/gmock.h>

#include <set>
#include <string>

#include "anyview/v1/model_file.pb.h"
#include "core/io/files.h"
#include "tests/support/samples.h"

namespace anyview {
namespace {

TEST(RegistryTest, FindsEachMethodByItsUniqueName) {
  for (const MethodRegistration* method : GetRegisteredMethods())
    EXPECT_EQ(FindMethod(method->name), method) << method->name;
  EXPECT_EQ(FindMethod("Upright"), nullptr);
}

TEST(RegistryTest, EachMethodDeserializesExactlyItsOwnModels) {
  for (const MethodRegistration* writer : GetRegisteredMethods()) {
    v1::StoredModel stored;
    SampleModel(std::string(writer->name))->method->Serialize(stored);
    for (const MethodRegistration* reader : GetRegisteredMethods()) {
      const std::shared_ptr<const Method> method = reader->deserialize(stored);
      ASSERT_EQ(method != nullptr, reader == writer) << reader->name << " reads " << writer->name;
      EXPECT_TRUE(method == nullptr || method->name() == writer->name) << writer->name;
    }
  }
}

// Fails if a method has a field in the schema but no line in ANYVIEW_FOR_EACH_METHOD.
TEST(RegistryTest, CoversEveryMethodInTheSchema) {
  std::set<int> written_fields;
  for (const MethodRegistration* method : GetRegisteredMethods()) {
    v1::StoredModel stored;
    SampleModel(std::string(method->name))->method->Serialize(stored);
    written_fields.insert(stored.description_case());
  }
  const auto& oneof = *v1::StoredModel::descriptor()->FindOneofByName("description");
  for (int i = 0; i < oneof.field_count(); ++i)
    EXPECT_TRUE(written_fields.contains(oneof.field(i)->number())) << oneof.field(i)->name();
}

TEST(RegistryTest, EachMethodIsDocumented) {
  const std::string page = ReadFile("docs/methods.md", size_t{1} << 20).value();
  for (const MethodRegistration* method : GetRegisteredMethods())
    EXPECT_THAT(page, ::testing::HasSubstr("\n| `" + std::string(method->name) + "`"));
}

}  // namespace
}  // namespace anyview
