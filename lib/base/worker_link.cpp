#include "lib/base/worker_link.h"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <cstring>

#include "lib/base/archive.h"
#include "lib/base/installation.h"
#include "opferry/error.h"
#include "opferry/version.h"

namespace opferry {
namespace {

/// A worker frees little and ends soon, so one heap that grows in large steps, of large pages,
/// spares it system calls and page faults.
constexpr const char* kHeapTuning =
    "GLIBC_TUNABLES=glibc.malloc.arena_max=1:glibc.malloc.hugetlb=1:"
    "glibc.malloc.top_pad=0x1000000:glibc.malloc.mmap_threshold=0x2000000";

std::atomic<bool> is_own_worker = false;

/// A program's own file is the right one even after an upgrade has replaced it.
std::string worker_program() {
  return is_own_worker ? "/proc/self/exe" : install_prefix() / "bin/opferry";
}

void send_bytes(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    bytes.remove_prefix(std::max<ssize_t>(sent, 0));
  }
}

std::optional<std::string> receive_bytes(int socket, std::size_t size) {
  std::string bytes(size, '\0');
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = read(socket, &bytes[done], size - done);
    if (count == 0 || (count < 0 && errno != EINTR)) return std::nullopt;
    done += std::max<ssize_t>(count, 0);
  }
  return bytes;
}

}  // namespace

void offer_own_program() { is_own_worker = true; }

void send_message(int socket, std::string_view message) {
  send_bytes(socket, archive::pack(message.size()));
  send_bytes(socket, message);
}

std::optional<std::string> receive_message(int socket) {
  const std::optional<std::string> size = receive_bytes(socket, sizeof(std::size_t));
  return size ? receive_bytes(socket, archive::unpack<std::size_t>(*size)) : std::nullopt;
}

WorkerLink::WorkerLink() { std::tie(ours_, theirs_) = Descriptor::connected_pair(); }

Child::Plan WorkerLink::plan(const Task& task, std::chrono::seconds limit,
                             std::span<const int> files) const {
  Child::Plan plan = {.command = {worker_program(), std::string(kWorkerFlag),
                                  std::string(version()), std::string(task.name)},
                      .files = {theirs_.number(), output_.number(), -1},
                      .limit = limit,
                      .variables = {kHeapTuning}};
  plan.files.insert(plan.files.end(), files.begin(), files.end());
  return plan;
}

Isolated WorkerLink::take_result(const Child::Ending& ending) const {
  const auto [status, time] = ending;
  std::string output = output_.take_contents();
  if (WIFSIGNALED(status)) {
    return {ending.was_timed_out() ? Isolated::Outcome::kTimedOut : Isolated::Outcome::kCrashed,
            strsignal(WTERMSIG(status)), time};
  }
  if (WEXITSTATUS(status) == kWorkerThrew) throw Error(output);
  if (WEXITSTATUS(status) == 0) return {Isolated::Outcome::kFinished, std::move(output), time};
  return {Isolated::Outcome::kCrashed, fmt::format("exit status {}", WEXITSTATUS(status)), time};
}

}  // namespace opferry
