// A gateway that prints what crosses the line x = 0. Each file is one sweep of a 10 Hz sensor, in
// rows of "x y z".
// usage: example-counter HOST:PORT FILE...

#include <fstream>
#include <iostream>

#include "client/track_stream.h"

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  const anyview::Site site{.lines = {{.name = "gate", .start = {0, -30}, .end = {0, 30}}}};
  const auto print_events = [](const anyview::TrackReply& reply) {
    if (!reply.update.ok()) {
      std::cerr << reply.timestamp << ": " << reply.update.status().message() << '\n';
      return;
    }
    for (const anyview::TrackEvent& event : reply.update->events)
      std::cout << event.label << ' ' << event.track_id << " crossed " << event.name << '\n';
  };
  // Omit `lossless` for a live sensor.
  anyview::TrackStream stream(argv[1], {}, site, print_events, {.lossless = true});

  for (int i = 2; i < argc; ++i) {
    anyview::Sweep sweep{.timestamp = (i - 2) / 10.0, .chunks = {{}}};
    std::ifstream file(argv[i]);
    for (anyview::Vec3 p; file >> p.x >> p.y >> p.z;) sweep.chunks[0].points.push_back(p);
    if (!stream.Send(sweep).ok()) break;
  }
  const absl::Status status = stream.Close();
  if (!status.ok()) std::cerr << status.message() << '\n';
  return status.ok() ? 0 : 1;
}
