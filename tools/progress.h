#pragma once

// A large project takes minutes, in which silence looks like a hang.

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "opferry/convert.h"

namespace opferry::cli {

/// Shows on standard error what a run is doing, for as long as it lives. A terminal gets one line,
/// which is erased at the end. A log gets a line whenever it has been silent for long.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(std::string_view task);
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay();

  void update(const Progress& progress);

 private:
  using Clock = std::chrono::steady_clock;

  void keep_time(const std::stop_token& stop);
  void show();

  const bool is_on_terminal_;
  const Clock::time_point start_ = Clock::now();
  std::mutex mutex_;
  Clock::time_point last_shown_ = start_;
  std::string task_;
  std::size_t done_ = 0;
  std::size_t total_ = 0;  ///< 0 for work that is not counted.
  std::string activity_;
  std::jthread clock_;
};

Conversion convert_with_progress(Options options);

}  // namespace opferry::cli
