#include "lib/base/isolation.h"

#include <fmt/format.h>
#include <llvm/Support/raw_ostream.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "lib/base/installation.h"
#include "lib/base/parallel.h"
#include "lib/base/worker_link.h"
#include "opferry/error.h"
#include "opferry/version.h"

namespace opferry {
namespace {

/// `words` are the release of whoever asks, and the task. Null if this program has no such task.
const Task* task_named(std::span<char* const> words, std::span<const Task> tasks) {
  if (words.size() != 2 || words[0] != version()) return nullptr;
  const auto task = std::ranges::find(tasks, std::string_view(words[1]), &Task::name);
  return task == tasks.end() ? nullptr : &*task;
}

[[noreturn]] void serve(const Task* task) {
  llvm::raw_fd_ostream output(STDOUT_FILENO, false, true);
  try {
    if (task == nullptr) {
      throw Error(fmt::format("'{}' does not belong to this library: install opferry again",
                              real_path(own_file()).string()));
    }
    const std::optional<std::string> request = receive_message(STDIN_FILENO);
    if (!request) throw Error("a worker did not get its whole request");
    output << task->run(*request);
  } catch (const std::exception& error) {
    output << error.what();
    _exit(kWorkerThrew);
  }
  _exit(output.has_error() ? 1 : 0);
}

/// Returns whether the main thread's stack may now grow as deep as that of our other threads.
bool deepen_stack() {
  rlimit stack = {};
  getrlimit(RLIMIT_STACK, &stack);
  stack.rlim_cur = kDeepStackBytes;
  return setrlimit(RLIMIT_STACK, &stack) == 0;
}

}  // namespace

std::string passed_file(std::size_t index) {
  return fmt::format("/proc/self/fd/{}", STDERR_FILENO + 1 + index);
}

void serve_if_worker(std::span<char* const> command, std::span<const Task> tasks) {
  offer_own_program();
  if (command.size() < 2 || command[1] != kWorkerFlag) return;
  prctl(PR_SET_NAME, "opferry");  // Or it is listed as "exe".
  std::signal(SIGXFSZ, SIG_IGN);
  const Task* const task = task_named(command.subspan(2), tasks);
  // If a keeper's fork runs out of stack, a plain worker does its work again.
  if (deepen_stack() || (task != nullptr && task->is_kept)) serve(task);
  parallel_for(1, 1, [&](std::size_t) { serve(task); });
}

Isolated run_isolated(const Task& task, std::string_view request, std::chrono::seconds limit,
                      const std::stop_token& cancel, std::span<const int> files) {
  WorkerLink link;
  Child worker(link.plan(task, limit, files), cancel);
  if (!worker.failure().empty()) throw Error(worker.failure() + "; install opferry again");
  link.release_their_end();
  send_message(link.socket(), request);
  return link.take_result(worker.wait());
}

ProgramResult run_program(const std::vector<std::string>& command, std::chrono::seconds limit,
                          const std::stop_token& cancel, const fs::path& folder) {
  const Descriptor output = Descriptor::in_memory();
  const Descriptor errors = Descriptor::in_memory();
  Child child({command, {-1, output.number(), errors.number()}, limit, folder}, cancel);
  const Child::Ending ending = child.wait();
  ProgramResult result = {
      .succeeded = ending.status == 0,
      .output = output.take_contents(),
      .errors = child.failure().empty() ? errors.take_contents() : child.failure() + '\n'};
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
