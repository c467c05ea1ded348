#include "lib/base/isolation.h"

#include <fmt/format.h>
#include <llvm/Support/raw_ostream.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>

#include "lib/base/child.h"
#include "lib/base/descriptor.h"
#include "lib/base/installation.h"
#include "lib/base/parallel.h"
#include "opferry/error.h"
#include "opferry/version.h"

namespace opferry {
namespace {

constexpr std::string_view kWorkerFlag = "--as-worker";
constexpr int kThrew = 3;
/// A worker frees little and ends soon, so one heap that grows in large steps spares it system
/// calls.
constexpr const char* kHeapTuning =
    "GLIBC_TUNABLES=glibc.malloc.arena_max=1:"
    "glibc.malloc.top_pad=0x1000000:glibc.malloc.mmap_threshold=0x2000000";

std::atomic<bool> is_own_worker = false;

/// A program's own file is the right one even after an upgrade has replaced it.
std::string worker_program() {
  return is_own_worker ? "/proc/self/exe" : install_prefix() / "bin/opferry";
}

[[noreturn]] void fail(const char* action) {
  throw Error(fmt::format("cannot {}: {}", action, std::strerror(errno)));
}

std::string contents(const Descriptor& file) {
  std::string text(lseek(file.number(), 0, SEEK_END), '\0');
  if (pread(file.number(), text.data(), text.size(), 0) != std::ssize(text))
    fail("read a process's result");
  return text;
}

/// Stops early if the worker has ended, as its status will tell.
void send_request(const Descriptor& socket, std::string_view request) {
  while (!request.empty()) {
    const ssize_t sent = send(socket.number(), request.data(), request.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    request.remove_prefix(std::max<ssize_t>(sent, 0));
  }
}

std::string receive_request(std::size_t size) {
  std::string request(size, '\0');
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = read(STDIN_FILENO, &request[done], size - done);
    if (count <= 0) throw Error("a worker did not get its whole request");
    done += count;
  }
  return request;
}

/// `words` are the release of whoever asks, the task, and the size of the request.
std::string serve(std::span<char* const> words, std::span<const Task> tasks) {
  const auto task = words.size() == 3 && words[0] == version()
                        ? std::ranges::find(tasks, std::string_view(words[1]), &Task::name)
                        : tasks.end();
  if (task == tasks.end()) {
    throw Error(fmt::format("'{}' does not belong to this library: install opferry again",
                            real_path(own_file()).string()));
  }
  return task->run(receive_request(std::stoull(words[2])));
}

}  // namespace

std::string passed_file(std::size_t index) {
  return fmt::format("/proc/self/fd/{}", STDERR_FILENO + 1 + index);
}

void serve_if_worker(std::span<char* const> command, std::span<const Task> tasks) {
  is_own_worker = true;
  if (command.size() < 2 || command[1] != kWorkerFlag) return;
  prctl(PR_SET_NAME, "opferry");  // Or it is listed as "exe".
  std::signal(SIGXFSZ, SIG_IGN);
  parallel_for(1, 1, [&](std::size_t) {  // For its deep stack.
    llvm::raw_fd_ostream output(STDOUT_FILENO, false, true);
    try {
      output << serve(command.subspan(2), tasks);
    } catch (const std::exception& error) {
      output << error.what();
      _exit(kThrew);
    }
    _exit(output.has_error() ? 1 : 0);
  });
}

Isolated run_isolated(const Task& task, std::string_view request, std::chrono::seconds limit,
                      const std::stop_token& cancel, std::span<const int> files) {
  // A socket is under no limit on the size of files. A file needs no reader while it is written.
  std::array<int, 2> ends = {};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail("start a worker");
  const Descriptor ours(ends[0]);
  Descriptor theirs(ends[1]);
  const Descriptor output = Descriptor::in_memory();
  Child::Plan plan = {
      .command = {worker_program(), std::string(kWorkerFlag), std::string(version()),
                  std::string(task.name), std::to_string(request.size())},
      .files = {theirs.number(), output.number(), -1},
      .limit = limit,
      .variables = {kHeapTuning}};
  plan.files.insert(plan.files.end(), files.begin(), files.end());
  Child worker(plan, cancel);
  if (!worker.failure().empty()) throw Error(worker.failure() + "; install opferry again");
  theirs = Descriptor();
  send_request(ours, request);

  const Child::Ending ending = worker.wait();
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
  Child child({command, {-1, output.number(), errors.number()}, limit, folder}, cancel);
  const Child::Ending ending = child.wait();
  ProgramResult result = {
      .succeeded = ending.status == 0,
      .output = contents(output),
      .errors = child.failure().empty() ? contents(errors) : child.failure() + '\n'};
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
