#include "server/auth/tls_credentials.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <grpc/grpc_security.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#if __has_include(<grpc/credentials.h>)
#include <grpc/credentials.h>
#endif

#include <vector>

#include "core/base/errors.h"
#include "core/base/status_macros.h"

namespace anyview {
namespace {

// The C++ API has no credentials that fetch certificates from memory, so this wraps the C API's.
#if __has_include(<grpc/credentials.h>)
class CoreServerCredentials final : public grpc::ServerCredentials {
 public:
  explicit CoreServerCredentials(grpc_server_credentials* credentials)
      : grpc::ServerCredentials(credentials) {}
};
#else
class CoreServerCredentials final : public grpc::ServerCredentials {
 public:
  explicit CoreServerCredentials(grpc_server_credentials* credentials)
      : credentials_(credentials, grpc_server_credentials_release) {}

  void SetAuthMetadataProcessor(
      const std::shared_ptr<grpc::AuthMetadataProcessor>& /*processor*/) override {}

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    return grpc_server_add_http2_port(server, address.c_str(), credentials_.get());
  }

  std::unique_ptr<grpc_server_credentials, void (*)(grpc_server_credentials*)> credentials_;
};
#endif

template <typename T>
using OpenSslPointer = std::unique_ptr<T, void (*)(T*)>;

OpenSslPointer<BIO> OpenMemoryBio(const std::string& pem) {
  return {BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free_all};
}

int DeclinePassphrase(char* /*buffer*/, int /*size*/, int /*is_writing*/, void* /*data*/) {
  return 0;
}

// OpenSSL skips a truncated BEGIN line as a comment, and gRPC stops reading at a NUL byte.
bool IsTruncatedPem(const std::string& pem) {
  const absl::string_view text = absl::StripTrailingAsciiWhitespace(pem);
  const absl::string_view last_line = text.substr(text.rfind('\n') + 1);
  return absl::StrContains(text, '\0') ||
         (absl::StartsWith(last_line, "-") && !absl::StartsWith(last_line, "-----END "));
}

// Returns an empty list if any certificate in `pem` is malformed.
std::vector<OpenSslPointer<X509>> ParseCertificates(const std::string& pem) {
  if (IsTruncatedPem(pem)) return {};
  std::vector<OpenSslPointer<X509>> certificates;
  const OpenSslPointer<BIO> input = OpenMemoryBio(pem);
  while (X509* certificate =
             PEM_read_bio_X509_AUX(input.get(), nullptr, DeclinePassphrase, nullptr))
    certificates.emplace_back(certificate, X509_free);
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) return {};
  ERR_clear_error();
  return certificates;
}

absl::Status MakeTlsFileError(const WatchedFile& file, std::string_view role) {
  const char* cause = ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  return InvalidArgumentError("cannot use {} as {}: {}", file.path().string(), role,
                              cause != nullptr ? cause : "it is empty, truncated or not PEM");
}

}  // namespace

absl::Status TlsCredentials::Refresh(const std::stop_token& stop) {
  const bool has_certificate = !certificate_file_.path().empty();
  const bool has_key = !key_file_.path().empty();
  const bool has_ca = !ca_file_.path().empty();
  if (!has_certificate && !has_key && !has_ca) return absl::OkStatus();
  if (!has_certificate || !has_key)
    return InvalidArgumentError("TLS needs both --tls-cert and --tls-key");

  ASSIGN_OR_RETURN(const std::optional<std::string> certificate, certificate_file_.Poll(stop));
  ASSIGN_OR_RETURN(const std::optional<std::string> key, key_file_.Poll(stop));
  std::optional<std::string> client_ca = "";
  if (has_ca) {
    ASSIGN_OR_RETURN(client_ca, ca_file_.Poll(stop));
  }
  if (!certificate || !key || !client_ca) return validation_status_;
  PemContents contents{*certificate, *key, *client_ca};
  validation_status_ = Validate(contents);
  RETURN_IF_ERROR(validation_status_);
  const absl::MutexLock lock(&mutex_);
  has_update_ |= contents != valid_contents_;
  valid_contents_ = std::move(contents);
  return absl::OkStatus();
}

absl::Status TlsCredentials::Validate(const PemContents& contents) const {
  ERR_clear_error();
  const OpenSslPointer<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  const auto chain = ParseCertificates(contents.certificate);
  bool is_chain_valid =
      !chain.empty() && SSL_CTX_use_certificate(context.get(), chain[0].get()) == 1;
  for (size_t i = 1; is_chain_valid && i < chain.size(); ++i)
    is_chain_valid = SSL_CTX_add1_chain_cert(context.get(), chain[i].get()) == 1;
  if (!is_chain_valid) return MakeTlsFileError(certificate_file_, "a PEM certificate chain");

  const OpenSslPointer<EVP_PKEY> key(PEM_read_bio_PrivateKey(OpenMemoryBio(contents.key).get(),
                                                             nullptr, DeclinePassphrase, nullptr),
                                     EVP_PKEY_free);
  if (!key || IsTruncatedPem(contents.key) ||
      X509_check_private_key(chain[0].get(), key.get()) != 1)
    return MakeTlsFileError(key_file_, "the certificate's unencrypted PEM key");

  if (!ca_file_.path().empty() && ParseCertificates(contents.client_ca).empty())
    return MakeTlsFileError(ca_file_, "PEM CA certificates");
  return absl::OkStatus();
}

grpc_ssl_server_certificate_config* TlsCredentials::TakeUpdatedConfig() {
  const absl::MutexLock lock(&mutex_);
  if (!std::exchange(has_update_, false)) return nullptr;
  const auto& [certificate, key, client_ca] = valid_contents_;
  const grpc_ssl_pem_key_cert_pair pair{key.c_str(), certificate.c_str()};
  return grpc_ssl_server_certificate_config_create(client_ca.empty() ? nullptr : client_ca.c_str(),
                                                   &pair, 1);
}

std::shared_ptr<grpc::ServerCredentials> TlsCredentials::MakeServerCredentials() {
  if (certificate_file_.path().empty()) return grpc::InsecureServerCredentials();
  // gRPC calls this when it binds the port, and before each handshake.
  const auto fetch_config = [](void* self, grpc_ssl_server_certificate_config** config) {
    *config = static_cast<TlsCredentials*>(self)->TakeUpdatedConfig();
    return *config != nullptr ? GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW
                              : GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
  };
  return std::make_shared<CoreServerCredentials>(grpc_ssl_server_credentials_create_with_options(
      grpc_ssl_server_credentials_create_options_using_config_fetcher(
          ca_file_.path().empty() ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                                  : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY,
          fetch_config, this)));
}

}  // namespace anyview
