#pragma once

#include <string>

namespace anyview {

// Paths of PEM files. All are empty for plaintext.
struct TlsFiles {
  std::string certificate;
  std::string key;
  std::string client_ca;  // If set, clients need a certificate signed by one of these CAs.
};

}  // namespace anyview
