#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <stop_token>
#include <string>

namespace opferry {

struct Isolated {
  enum class Outcome : std::uint8_t { kFinished, kCrashed, kTimedOut };

  Outcome outcome = Outcome::kFinished;
  std::string text;  ///< What the work returned, or how it ended.
};

/// Runs `work` in a child process, so that a crash or a hang in it costs nothing else. The limit
/// is on processor time, which does not depend on the machine's load. An exception that `work`
/// throws is thrown here, as Error. `cancel` kills the child, and then Cancelled is thrown.
Isolated run_isolated(const std::function<std::string()>& work, std::chrono::seconds limit,
                      const std::stop_token& cancel);

}  // namespace opferry
