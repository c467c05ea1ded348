#include "lib/support/isolation.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <llvm/Support/raw_ostream.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "lib/support/descriptor.h"
#include "opferry/error.h"

namespace opferry {
namespace {

constexpr int kThrew = 3;
/// Work that is blocked uses no processor time, so the clock gets a looser limit too.
constexpr unsigned kClockAllowance = 10;

[[noreturn]] void fail(const char* action) {
  throw Error(fmt::format("cannot {}: {}", action, std::strerror(errno)));
}

[[noreturn]] void run_child(const std::function<std::string()>& work, std::chrono::seconds limit,
                            int output) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);  // The library prints nothing.
  for (const int signal : {SIGPROF, SIGALRM, SIGSEGV, SIGILL, SIGABRT})
    std::signal(signal, SIG_DFL);
  const itimerval timer = {.it_interval = {}, .it_value = {.tv_sec = limit.count(), .tv_usec = 0}};
  setitimer(ITIMER_PROF, &timer, nullptr);
  alarm(limit.count() * kClockAllowance);

  llvm::raw_fd_ostream stream(output, false, true);
  try {
    stream << work();
  } catch (const std::exception& error) {
    stream << error.what();
    _exit(kThrew);
  }
  _exit(stream.has_error() ? 1 : 0);
}

int wait_for(pid_t child, const std::stop_token& cancel) {
  siginfo_t ended = {};
  {
    // The child is not reaped until this is gone, so its number cannot pass to another process.
    const std::stop_callback killer(cancel, [child] { kill(child, SIGKILL); });
    while (waitid(P_PID, child, &ended, WEXITED | WNOWAIT) < 0) {
      if (errno != EINTR) fail("wait for a process");
    }
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (cancel.stop_requested()) throw Cancelled();
  return status;
}

}  // namespace

Isolated run_isolated(const std::function<std::string()>& work, std::chrono::seconds limit,
                      const std::stop_token& cancel) {
  // Unlike a pipe, a file needs no reader, and may be inherited by other threads' children.
  const Descriptor output = Descriptor::in_memory();
  const pid_t child = fork();
  if (child < 0) fail("start a process");
  if (child == 0) run_child(work, limit, output.number());

  const int status = wait_for(child, cancel);
  if (WIFSIGNALED(status)) {
    const bool timed_out = WTERMSIG(status) == SIGPROF || WTERMSIG(status) == SIGALRM;
    return {timed_out ? Isolated::Outcome::kTimedOut : Isolated::Outcome::kCrashed,
            strsignal(WTERMSIG(status))};
  }
  std::string text(lseek(output.number(), 0, SEEK_END), '\0');
  if (pread(output.number(), text.data(), text.size(), 0) != std::ssize(text))
    fail("read a process's result");
  if (WEXITSTATUS(status) == kThrew) throw Error(text);
  if (WEXITSTATUS(status) == 0) return {.text = std::move(text)};
  return {Isolated::Outcome::kCrashed, fmt::format("exit status {}", WEXITSTATUS(status))};
}

}  // namespace opferry
