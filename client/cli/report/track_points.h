#pragma once

#include <string>

#include "core/cloud/box.h"
#include "core/detect/leveled_sweep.h"

// The points that the tracking report shows. track_page/report.js decodes both encodings.
namespace anyview::cli {

// Encodes the sweep as seen from above, in at most 80 kB. A grid of 4096 x 4096 cells of 5 cm is
// centred on sweep.sensor. Each occupied cell is a varint with the increment of row * 4096 +
// column, and a byte with its greatest height above the terrain in steps of 2 cm, which is 0 for
// ground.
std::string EncodeTopView(const LeveledSweep& sweep);

// Encodes at most 512 points in `box`, which is in the scene's frame, as seen from the sensor's
// azimuth and a little above. Each is three bytes: column, row, and height within the box.
std::string EncodeThumbnail(const LeveledSweep& sweep, const Box& box);

}  // namespace anyview::cli
