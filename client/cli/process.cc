#include "client/cli/process.h"

#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "core/io/files.h"

namespace anyview::cli {
namespace {

// If a hung file system blocks the cleanup, SIGALRM terminates the process after this time.
constexpr unsigned kCleanupTimeoutSeconds = 10;

// open() returns the lowest free descriptor. The opposite access mode makes I/O fail with EBADF.
void ReserveStandardDescriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0)
      open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

void HandleTerminationSignal(sigset_t signals) {
  int signal_number = 0;
  if (sigwait(&signals, &signal_number) != 0) return;
  alarm(kCleanupTimeoutSeconds);
  RemoveTemporaryPathsBeforeExit();
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  std::raise(signal_number);
  // The kernel applies no default signal action to a container's process 1.
  std::_Exit(128 + signal_number);
}

}  // namespace

void InitializeProcess() {
  ReserveStandardDescriptors();
  // By default glibc returns a sweep's buffers to the kernel, and the next sweep faults them in
  // again.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP}) {
    // A signal that the parent ignored, as nohup does, stays ignored.
    struct sigaction action{};
    sigaction(signal_number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&signals, signal_number);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread(HandleTerminationSignal, signals).detach();
}

void ExitWithFailure() {
  RemoveTemporaryPathsBeforeExit();
  std::_Exit(1);
}

}  // namespace anyview::cli
