#pragma once

#include <string>

namespace anyview {

// TLS and authentication settings. The files are read for each new connection, so they can be
// rotated in place. Certificates and keys are PEM. Any of the TLS settings enables TLS.
struct Credentials {
  bool tls = false;
  std::string ca_file;  // The CA of the server's certificate. Empty selects the system's CAs.
  std::string certificate_file;
  std::string key_file;
  std::string server_name;  // The name in the server's certificate, if not the address's host.

  // A bearer token, or a file that contains one.
  std::string token;
  std::string token_file;
  // Allows sending the token without TLS to an address other than loopback.
  bool insecure = false;
};

}  // namespace anyview
