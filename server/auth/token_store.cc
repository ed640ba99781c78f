#include "server/auth/token_store.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "core/base/checksum.h"
#include "core/base/errors.h"
#include "core/base/status_macros.h"

namespace anyview {
namespace {

constexpr size_t kMinTokenLength = 16;
constexpr size_t kMaxClientNameLength = 64;

// Errors never quote the line, because any field may be a token.
absl::Status ValidateTokenLine(const std::vector<std::string>& fields) {
  if (fields.size() != 2) return InvalidArgumentError("expected a name, a space and a token");
  if (fields[0].size() > kMaxClientNameLength || !std::ranges::all_of(fields[0], [](char c) {
        return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
      })) {
    return InvalidArgumentError(
        "the name must be at most {} ASCII letters, digits, dots, hyphens and underscores",
        kMaxClientNameLength);
  }
  if (fields[1].size() < kMinTokenLength || !std::ranges::all_of(fields[1], absl::ascii_isgraph)) {
    return InvalidArgumentError("the token must be at least {} printable ASCII characters",
                                kMinTokenLength);
  }
  return absl::OkStatus();
}

}  // namespace

TokenStore::TokenStore(std::filesystem::path path, ClientAccounts& accounts)
    : requires_token_(!path.empty()), file_(std::move(path)), accounts_(accounts) {
  if (!requires_token_) accounts_by_digest_[""] = &accounts_.GetOrCreate("anonymous");
}

absl::Status TokenStore::Refresh(const std::stop_token& stop) {
  if (!requires_token_) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::optional<std::string> text, file_.Poll(stop));
  if (!text) return parse_status_;
  const std::string digest = Sha256(*text);
  if (std::exchange(applied_file_digest_, digest) != digest) parse_status_ = ApplyFile(*text);
  return parse_status_;
}

absl::Status TokenStore::ApplyFile(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  absl::Status first_error;
  std::map<std::string, ClientAccount*> accounts_by_digest;
  std::set<std::string> names;
  size_t line_number = 0;
  for (const auto& line : absl::StrSplit(absl::string_view(text.data(), text.size()), '\n')) {
    ++line_number;
    std::vector<std::string> fields =
        absl::StrSplit(line, absl::ByAnyChar(" \t\r"), absl::SkipEmpty());
    fields.erase(std::ranges::find_if(
                     fields, [](const std::string& field) { return field.starts_with('#'); }),
                 fields.end());
    if (fields.empty()) continue;
    absl::Status status = ValidateTokenLine(fields);
    const std::string digest = Sha256(fields.back());
    if (status.ok() && accounts_by_digest.contains(digest))
      status = InvalidArgumentError("an earlier line has the same token");
    if (!status.ok()) {
      first_error.Update(
          AnnotateStatus(fmt::format("{}, line {}", file_.path().string(), line_number), status));
      continue;
    }
    accounts_by_digest[digest] = &accounts_.GetOrCreate(fields[0]);
    names.insert(fields[0]);
  }
  accounts_.SetActiveClients(names);
  const absl::MutexLock lock(&mutex_);
  accounts_by_digest_ = std::move(accounts_by_digest);
  return first_error;
}

absl::StatusOr<Caller> TokenStore::Authenticate(std::string_view authorization) const {
  std::string digest;
  if (requires_token_) {
    const std::vector<std::string> fields = absl::StrSplit(
        absl::string_view(authorization.data(), authorization.size()), ' ', absl::SkipEmpty());
    if (fields.size() != 2 || !absl::EqualsIgnoreCase(fields[0], "bearer")) {
      return MakeError(reason::kUnauthenticated,
                       "the server needs a token, in the header 'authorization: Bearer TOKEN'");
    }
    // Comparing digests prevents a timing attack on a token's prefix.
    digest = Sha256(fields[1]);
  }
  const absl::ReaderMutexLock lock(&mutex_);
  const auto entry = accounts_by_digest_.find(digest);
  if (entry == accounts_by_digest_.end())
    return MakeError(reason::kUnauthenticated, "the token is wrong, or has been revoked");
  return Caller{std::move(digest), entry->second};
}

absl::Status TokenStore::CheckNotRevoked(const Caller& caller) const {
  const absl::ReaderMutexLock lock(&mutex_);
  if (accounts_by_digest_.contains(caller.token_digest)) return absl::OkStatus();
  return MakeError(reason::kUnauthenticated, "the token has been revoked");
}

}  // namespace anyview
