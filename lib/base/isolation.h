#pragma once

// Work that may crash or never end runs in a child process, under a limit on its processor time,
// which does not depend on the machine's load.

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "lib/base/files.h"

namespace opferry {

struct Isolated {
  enum class Outcome : std::uint8_t { kFinished, kCrashed, kTimedOut };

  Outcome outcome = Outcome::kFinished;
  std::string text;  ///< What the work returned, or how it ended.
  std::chrono::milliseconds processor_time{};
};

/// Runs `work` in a child process. An exception that it throws is thrown here, as Error. `cancel`
/// kills the child, and then Cancelled is thrown.
Isolated run_isolated(const std::function<std::string()>& work, std::chrono::seconds limit,
                      const std::stop_token& cancel);

struct ProgramResult {
  bool succeeded = false;
  bool timed_out = false;
  std::string output;
  std::string errors;
  std::optional<int> status;  ///< Absent if a signal ended it.
};

/// Runs a program, in `folder` if one is given. The limit holds for each process that it starts.
/// `cancel` is as above.
ProgramResult run_program(const std::vector<std::string>& command, std::chrono::seconds limit,
                          const std::stop_token& cancel, const fs::path& folder = {});

}  // namespace opferry
