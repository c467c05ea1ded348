#include "lib/base/isolation.h"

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

#include "lib/base/descriptor.h"
#include "opferry/error.h"

namespace opferry {
namespace {

constexpr int kThrew = 3;
/// Work that is blocked uses no processor time, so the clock gets a looser limit too.
constexpr unsigned kClockAllowance = 10;

[[noreturn]] void fail(const char* action) {
  throw Error(fmt::format("cannot {}: {}", action, std::strerror(errno)));
}

/// Forks. The child dies with this process, or when it has used up `limit`.
pid_t start_child(std::chrono::seconds limit) {
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) fail("start a process");
  if (child > 0) return child;
  // This follows the thread that forks, so that thread is the one that waits.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  const rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  for (const int signal : {SIGXCPU, SIGALRM, SIGSEGV, SIGILL, SIGABRT})
    std::signal(signal, SIG_DFL);
  const auto seconds = static_cast<rlim_t>(limit.count());
  const rlimit processor = {seconds, seconds + 1};
  setrlimit(RLIMIT_CPU, &processor);
  alarm(limit.count() * kClockAllowance);
  return 0;
}

[[noreturn]] void run_work(const std::function<std::string()>& work, int output) {
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);  // The library prints nothing.
  llvm::raw_fd_ostream stream(output, false, true);
  try {
    stream << work();
  } catch (const std::exception& error) {
    stream << error.what();
    _exit(kThrew);
  }
  _exit(stream.has_error() ? 1 : 0);
}

[[noreturn]] void execute(const std::vector<std::string>& command, const fs::path& folder,
                          int output, int errors) {
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(errors, STDERR_FILENO);
  if (folder.empty() || chdir(folder.c_str()) == 0) execvp(words[0], words.data());
  llvm::errs() << "cannot run " << command[0] << ": " << std::strerror(errno) << '\n';
  _exit(1);
}

struct Ending {
  int status = 0;
  std::chrono::milliseconds processor_time{};  ///< With that of the child's own children.

  bool was_timed_out() const {
    return WIFSIGNALED(status) && (WTERMSIG(status) == SIGXCPU || WTERMSIG(status) == SIGALRM);
  }
};

Ending wait_for(pid_t child, const std::stop_token& cancel) {
  siginfo_t ended = {};
  {
    // The child is not reaped until this is gone, so its number cannot pass to another process.
    const std::stop_callback killer(cancel, [child] { kill(child, SIGKILL); });
    while (waitid(P_PID, child, &ended, WEXITED | WNOWAIT) < 0) {
      if (errno != EINTR) fail("wait for a process");
    }
  }
  Ending ending;
  rusage usage = {};
  wait4(child, &ending.status, 0, &usage);
  if (cancel.stop_requested()) throw Cancelled();
  for (const timeval time : {usage.ru_utime, usage.ru_stime})
    ending.processor_time +=
        std::chrono::milliseconds((time.tv_sec * 1000) + (time.tv_usec / 1000));
  return ending;
}

std::string contents(const Descriptor& file) {
  std::string text(lseek(file.number(), 0, SEEK_END), '\0');
  if (pread(file.number(), text.data(), text.size(), 0) != std::ssize(text))
    fail("read a process's result");
  return text;
}

}  // namespace

Isolated run_isolated(const std::function<std::string()>& work, std::chrono::seconds limit,
                      const std::stop_token& cancel) {
  // Unlike a pipe, a file needs no reader, and may be inherited by other threads' children.
  const Descriptor output = Descriptor::in_memory();
  const pid_t child = start_child(limit);
  if (child == 0) run_work(work, output.number());

  const Ending ending = wait_for(child, cancel);
  const auto [status, time] = ending;
  if (WIFSIGNALED(status)) {
    return {ending.was_timed_out() ? Isolated::Outcome::kTimedOut : Isolated::Outcome::kCrashed,
            strsignal(WTERMSIG(status)), time};
  }
  if (WEXITSTATUS(status) == kThrew) throw Error(contents(output));
  if (WEXITSTATUS(status) == 0) return {Isolated::Outcome::kFinished, contents(output), time};
  return {Isolated::Outcome::kCrashed, fmt::format("exit status {}", WEXITSTATUS(status)), time};
}

ProgramResult run_program(const std::vector<std::string>& command, std::chrono::seconds limit,
                          const std::stop_token& cancel, const fs::path& folder) {
  const Descriptor output = Descriptor::in_memory();
  const Descriptor errors = Descriptor::in_memory();
  const pid_t child = start_child(limit);
  if (child == 0) execute(command, folder, output.number(), errors.number());

  const Ending ending = wait_for(child, cancel);
  ProgramResult result = {
      .succeeded = ending.status == 0, .output = contents(output), .errors = contents(errors)};
  if (WIFEXITED(ending.status)) result.status = WEXITSTATUS(ending.status);
  // A compiler's driver outlives the process that met the limit, and only names the signal.
  const bool child_met_limit =
      ending.processor_time * 2 >= limit &&
      (result.errors.find("CPU time limit") != std::string::npos ||
       result.errors.find(fmt::format("signal {}", SIGXCPU)) != std::string::npos);
  result.timed_out = !result.succeeded && (ending.was_timed_out() || child_met_limit);
  return result;
}

}  // namespace opferry
