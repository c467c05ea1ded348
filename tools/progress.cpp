#include "tools/progress.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "tools/terminal.h"

namespace opferry::cli {
namespace {

using namespace std::chrono_literals;

constexpr const char* kEraseLine = "\r\x1b[K";
constexpr std::chrono::seconds kLongestSilence = 15s;
constexpr std::size_t kCells = 20;

std::string_view task_of(Progress::Stage stage) {
  constexpr std::array<std::string_view, 5> kTasks = {
      "parsing C++", "compiling", "reading the project", "converting Python", "rewriting C++"};
  return kTasks.at(static_cast<std::size_t>(stage));
}

std::size_t terminal_width() {
  winsize size = {};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/// One byte a column, and nothing in a file's name that could drive the terminal.
std::string plain(std::string line) {
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return line;
}

/// Progress that cannot be shown is no reason to stop.
void put(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

ProgressDisplay::ProgressDisplay(std::string_view task)
    : is_on_terminal_(is_terminal(stderr)),
      task_(task),
      clock_([this](const std::stop_token& stop) { keep_time(stop); }) {}

ProgressDisplay::~ProgressDisplay() {
  clock_ = {};
  if (last_shown_ != start_ && is_on_terminal_) put(kEraseLine);
}

void ProgressDisplay::update(const Progress& progress) {
  const std::scoped_lock lock(mutex_);
  task_ = task_of(progress.stage);
  activity_ = progress.activity;
  done_ = progress.done;
  total_ = activity_.empty() ? 0 : progress.total;
  if (is_on_terminal_) {
    if (total_ > 0) show();  // Most other stages end before anyone could read their name.
  } else if (progress.stage == Progress::Stage::kVerifying) {
    put(plain(fmt::format("[{}/{}] {}", done_, total_, activity_)) + '\n');
    last_shown_ = Clock::now();
  }
}

void ProgressDisplay::keep_time(const std::stop_token& stop) {
  std::condition_variable_any never;
  std::unique_lock lock(mutex_);
  while (!never.wait_for(lock, stop, 1s, [&] { return stop.stop_requested(); })) {
    if (is_on_terminal_ || Clock::now() - last_shown_ >= kLongestSilence) show();
  }
}

void ProgressDisplay::show() {
  last_shown_ = Clock::now();
  const auto seconds = (last_shown_ - start_) / 1s;
  std::string line = fmt::format("{}:{:02} {}", seconds / 60, seconds % 60, task_);
  if (total_ > 0 && is_on_terminal_)
    line += fmt::format(" [{:<{}}]", std::string(kCells * done_ / total_, '#'), kCells);
  if (total_ > 0) line += fmt::format(" {}/{} {}", done_, total_, activity_);
  put(is_on_terminal_ ? kEraseLine + plain(line).substr(0, terminal_width() - 1)
                      : fmt::format("opferry: {}\n", plain(line)));
}

Conversion convert_with_progress(Options options) {
  ProgressDisplay display(task_of(Progress::Stage::kDiscovering));
  options.on_progress = [&display](const Progress& progress) { display.update(progress); };
  return convert(options);
}

}  // namespace opferry::cli
