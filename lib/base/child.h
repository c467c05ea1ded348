#pragma once

// Another thread of the host may hold any lock, so a child makes only system calls until its own
// program starts. Its limit is on processor time, which does not depend on the machine's load.

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "lib/base/files.h"

namespace opferry {

/// A process that ends with the thread that started it, at its limit, or with this object.
class Child {
 public:
  struct Plan {
    std::vector<std::string> command;
    /// The open files that become its numbers 0, 1, 2 and so on. -1 stands for /dev/null.
    std::vector<int> files;
    std::chrono::seconds limit;          ///< It holds for each process that this one starts too.
    fs::path folder;                     ///< Empty for the current one.
    std::vector<std::string> variables;  ///< NAME=value, where the environment has no NAME.
  };

  struct Ending {
    int status = 0;
    std::chrono::milliseconds processor_time{};  ///< With that of the child's own children.

    bool was_timed_out() const;
  };

  /// A request to `cancel` kills it. Throws Error if there is no room for a process.
  Child(const Plan& plan, std::stop_token cancel);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Why its program did not start, or nothing.
  const std::string& failure() const { return failure_; }

  /// Throws Cancelled.
  Ending wait();

 private:
  struct Kill {
    pid_t process;
    void operator()() const;
  };

  Ending reap();

  std::string failure_;
  pid_t process_;
  std::stop_token cancel_;
  std::optional<std::stop_callback<Kill>> killer_;  ///< Absent once the process is reaped.
};

/// Waits for the end of a child process.
Child::Ending reap_process(pid_t process);

}  // namespace opferry
