#pragma once

namespace anyview::cli {

// Must be called before any thread starts or any file is opened. Afterwards:
// - SIGINT, SIGTERM and SIGHUP remove temporary files, and then terminate the process as usual;
// - a broken pipe or the file size limit makes a write fail, instead of raising a signal;
// - I/O on a closed standard stream fails, instead of reaching a file that reused its descriptor.
void InitializeProcess();

// Removes temporary files and exits with status 1, without waiting for other threads.
[[noreturn]] void ExitWithFailure();

}  // namespace anyview::cli
