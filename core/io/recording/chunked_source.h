#pragma once

#include <memory>

#include "core/io/recording/container_format.h"

namespace anyview {

// Reads `file`, which starts with format.magic. Errors in its contents are returned by ReadNext.
std::unique_ptr<MessageSource> OpenChunkedSource(std::unique_ptr<InputFile> file,
                                                 const ContainerFormat& format);

}  // namespace anyview
