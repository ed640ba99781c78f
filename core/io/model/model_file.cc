#include "core/io/model/model_file.h"

#include <absl/strings/escaping.h>

#include "core/base/checksum.h"
#include "core/base/errors.h"
#include "core/base/status_macros.h"
#include "core/cloud/records.h"
#include "core/io/files.h"
#include "core/io/model/stored_model.h"

namespace anyview {
namespace {

constexpr std::string_view kMagic{"ANYVIEW\0", 8};
// A model without a detector is written as version 1, so that earlier releases read it.
constexpr uint64_t kDetectorFormatVersion = 2;
constexpr size_t kHeaderBytes = 24;
constexpr size_t kMaxModelFileBytes = size_t{1} << 30;

std::string EncodeLittleEndian(uint64_t number) {
  std::string bytes;
  for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(number >> shift);
  return bytes;
}

absl::Status MakeDamagedModelError(const std::string& cause) {
  return MakeError(reason::kDamagedModel, "the model file is damaged: {}", cause);
}

}  // namespace

std::string SealModel(std::string_view body, uint64_t format_version) {
  std::string bytes =
      std::string(kMagic) + EncodeLittleEndian(format_version) + EncodeLittleEndian(body.size());
  bytes += body;
  return bytes + Sha256(bytes);
}

std::string EncodeModel(const Model& model) {
  return SealModel(SerializeModel(model).SerializeAsString(),
                   model.detector ? kDetectorFormatVersion : 1);
}

absl::StatusOr<Model> DecodeModel(std::string_view bytes) {
  if (!bytes.starts_with(kMagic.substr(0, bytes.size()))) {
    return MakeError(reason::kDamagedModel, "it is not an anyview model file");
  }
  if (bytes.size() < kHeaderBytes + SHA256_DIGEST_LENGTH) {
    return MakeDamagedModelError(fmt::format("it is truncated to {} bytes", bytes.size()));
  }
  const std::string_view checksummed = bytes.substr(0, bytes.size() - SHA256_DIGEST_LENGTH);
  const std::string_view body = checksummed.substr(kHeaderBytes);
  if (const uint64_t expected = ReadLittleEndian(bytes, 16, 8); expected != body.size()) {
    return MakeDamagedModelError(fmt::format("it is {}: expected a body of {} bytes, found {}",
                                             expected > body.size() ? "truncated" : "too long",
                                             expected, body.size()));
  }
  const std::string digest = Sha256(checksummed);
  if (!bytes.ends_with(digest)) return MakeDamagedModelError("its checksum does not match");
  if (const uint64_t format = ReadLittleEndian(bytes, 8, 8);
      format < 1 || format > kDetectorFormatVersion) {
    return MakeError(
        reason::kDamagedModel,
        "the model file has format version {}, and this release reads 1 to {}: upgrade anyview",
        format, kDetectorFormatVersion);
  }
  v1::StoredModel stored;
  if (!stored.ParseFromArray(body.data(), static_cast<int>(body.size())))
    return MakeDamagedModelError("its body cannot be parsed");
  absl::StatusOr<Model> model = DeserializeModel(stored);
  if (!model.ok()) return MakeDamagedModelError(GetMessage(model.status()));
  model->version = absl::BytesToHexString(digest.substr(0, 8));
  return model;
}

absl::StatusOr<std::shared_ptr<const Model>> LoadModel(const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path, kMaxModelFileBytes));
  ASSIGN_OR_RETURN(Model model, DecodeModel(bytes));
  model.name = path.stem().string();
  return std::make_shared<const Model>(std::move(model));
}

}  // namespace anyview
