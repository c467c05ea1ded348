#pragma once

// Work that may crash or never end runs in a worker: a new process of opferry's own program, which
// is given all that it needs as bytes, does one task, and ends.

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/files.h"

namespace opferry {

struct Isolated {
  enum class Outcome : std::uint8_t { kFinished, kCrashed, kTimedOut };

  Outcome outcome = Outcome::kFinished;
  std::string text;  ///< What the work returned, or how it ended.
  std::chrono::milliseconds processor_time{};
};

/// Something that a worker can do. lib/driver/worker.cpp lists them all.
struct Task {
  std::string_view name;
  std::string (*run)(std::string_view request);
  bool is_kept = false;  ///< Whether it is a keeper's, and so must have the only thread.
};

/// Runs `task` in a worker, which gets the open `files` at passed_file(0) and so on. An exception
/// that it throws is thrown here, as Error. `cancel` kills it, and then Cancelled is thrown.
Isolated run_isolated(const Task& task, std::string_view request, std::chrono::seconds limit,
                      const std::stop_token& cancel, std::span<const int> files = {});

/// Where a worker finds one of its files. The path is the same in every worker.
std::string passed_file(std::size_t index);

/// If `command` is a worker's, does its task and ends the process. Otherwise notes that this
/// program can serve as its own worker.
void serve_if_worker(std::span<char* const> command, std::span<const Task> tasks);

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
