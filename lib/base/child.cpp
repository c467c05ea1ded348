#include "lib/base/child.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "lib/base/descriptor.h"
#include "opferry/error.h"

namespace opferry {
namespace {

/// Work that is blocked uses no processor time, so the clock gets a looser limit too.
constexpr unsigned kClockAllowance = 10;
/// execvpe keeps a path, and for a script its arguments, on the stack.
constexpr std::size_t kStackBytes = 1U << 20U;

[[noreturn]] void fail(const char* action, int error) {
  throw Error(fmt::format("cannot {}: {}", action, std::strerror(error)));
}

/// All that the child needs, since it may not allocate. It shares this memory with its parent.
struct Launch {
  explicit Launch(const Child::Plan& plan)
      : folder(plan.folder.empty() ? nullptr : plan.folder.c_str()), seconds(plan.limit.count()) {
    for (const std::string& word : plan.command) words.push_back(const_cast<char*>(word.c_str()));
    words.push_back(nullptr);
    for (char** entry = environ; *entry != nullptr; ++entry) variables.push_back(*entry);
    for (const std::string& entry : plan.variables) {
      if (std::getenv(entry.substr(0, entry.find('=')).c_str()) == nullptr)
        variables.push_back(const_cast<char*>(entry.c_str()));
    }
    variables.push_back(nullptr);

    // Above the numbers that they are to have, so that placing one closes no other.
    const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
    for (const int file : plan.files) {
      copies.emplace_back(fcntl(file < 0 ? nothing.number() : file, F_DUPFD_CLOEXEC,
                                static_cast<int>(plan.files.size())));
      if (!copies.back()) fail("start a process", errno);
    }
  }

  std::vector<char*> words;
  std::vector<char*> variables;
  std::vector<Descriptor> copies;
  const char* folder;
  rlim_t seconds;
  pid_t parent = getpid();
  int error = 0;
};

/// The host's handlers must not run in the child, and the limits must not be ignored or blocked.
void reset_signals() {
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action = {};
    if (sigaction(number, nullptr, &action) != 0 || action.sa_handler == SIG_DFL) continue;
    if (action.sa_handler == SIG_IGN && number != SIGXCPU && number != SIGALRM) continue;
    action = {};
    sigaction(number, &action, nullptr);
  }
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

int become_program(void* argument) {
  Launch& launch = *static_cast<Launch*>(argument);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != launch.parent) return 1;
  const rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  const rlimit processor = {launch.seconds, launch.seconds + 1};
  setrlimit(RLIMIT_CPU, &processor);
  reset_signals();
  alarm(launch.seconds * kClockAllowance);
  for (int number = 0; const Descriptor& file : launch.copies) dup2(file.number(), number++);
  if (launch.folder == nullptr || chdir(launch.folder) == 0)
    execvpe(launch.words[0], launch.words.data(), launch.variables.data());
  launch.error = errno;
  return 1;
}

/// As posix_spawn, which can set neither limits nor the signal for a parent's end. Unlike fork, it
/// copies no memory and runs none of the host's fork handlers.
pid_t start(const Child::Plan& plan, std::string& failure) {
  Launch launch(plan);
  const auto stack = std::make_unique_for_overwrite<std::array<std::byte, kStackBytes>>();
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t process =
      clone(become_program, stack->data() + kStackBytes, CLONE_VM | CLONE_VFORK | SIGCHLD, &launch);
  const int error = errno;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (process < 0) fail("start a process", error);
  if (launch.error != 0)
    failure = fmt::format("cannot run {}: {}", plan.command[0], std::strerror(launch.error));
  return process;
}

}  // namespace

bool Child::Ending::was_timed_out() const {
  return WIFSIGNALED(status) && (WTERMSIG(status) == SIGXCPU || WTERMSIG(status) == SIGALRM);
}

void Child::Kill::operator()() const { kill(process, SIGKILL); }

Child::Child(const Plan& plan, std::stop_token cancel)
    : process_(start(plan, failure_)),
      cancel_(std::move(cancel)),
      killer_(std::in_place, cancel_, Kill{process_}) {}

Child::~Child() {
  if (!killer_) return;
  Kill{process_}();
  reap();
}

Child::Ending Child::wait() {
  // The child is not reaped while it may be killed, so its number cannot pass to another process.
  siginfo_t ended = {};
  while (waitid(P_PID, process_, &ended, WEXITED | WNOWAIT) < 0) {
    if (errno == EINTR) continue;
    const int error = errno;
    killer_.reset();
    fail("wait for a process", error);
  }
  const Ending ending = reap();
  if (cancel_.stop_requested()) throw Cancelled();
  return ending;
}

Child::Ending Child::reap() {
  killer_.reset();
  return reap_process(process_);
}

Child::Ending reap_process(pid_t process) {
  Child::Ending ending;
  rusage usage = {};
  while (wait4(process, &ending.status, 0, &usage) < 0 && errno == EINTR) {
  }
  for (const timeval time : {usage.ru_utime, usage.ru_stime})
    ending.processor_time +=
        std::chrono::milliseconds((time.tv_sec * 1000) + (time.tv_usec / 1000));
  return ending;
}

}  // namespace opferry
