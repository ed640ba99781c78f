#pragma once

namespace anyview {

// Sends the server's and gRPC's logs to standard error, as text or as JSON Lines.
void StartLogging(bool json);

}  // namespace anyview
