#pragma once

// How a worker is started, asked and answered, whether it does one task or is kept.

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "lib/base/child.h"
#include "lib/base/descriptor.h"
#include "lib/base/isolation.h"

namespace opferry {

inline constexpr std::string_view kWorkerFlag = "--as-worker";
/// The status of a worker whose output is the message of an exception.
inline constexpr int kWorkerThrew = 3;

/// From now on, this program is started as the worker.
void offer_own_program();

/// Stops early if the other side has ended.
void send_message(int socket, std::string_view message);
/// Nothing if the other side has ended.
std::optional<std::string> receive_message(int socket);

/// The asking side. A socket takes the requests, since it is under no limit on the size of files.
/// A file takes the answer, since it needs no reader while it is written.
class WorkerLink {
 public:
  /// Throws Error.
  WorkerLink();

  /// Call `release_their_end` once the worker has started.
  Child::Plan plan(const Task& task, std::chrono::seconds limit, std::span<const int> files) const;
  void release_their_end() { theirs_ = Descriptor(); }

  int socket() const { return ours_.number(); }
  /// Empties the output. Throws Error if the worker threw.
  Isolated take_result(const Child::Ending& ending) const;

 private:
  Descriptor ours_;
  Descriptor theirs_;
  Descriptor output_ = Descriptor::in_memory();
};

}  // namespace opferry
