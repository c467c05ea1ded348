#include "tools/terminal.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "opferry/error.h"

namespace opferry::cli {
namespace {

constexpr const char* kEraseLine = "\r\x1b[K";

bool is_terminal(std::FILE* stream) {
  return isatty(fileno(stream)) != 0 && environment("TERM") != "dumb";
}

std::size_t terminal_width() {
  winsize size = {};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool wants_colour(std::FILE* stream) {
  return is_terminal(stream) && environment("NO_COLOR").empty();
}

void print(std::FILE* stream, std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stream) != text.size() || std::fflush(stream) != 0) {
    throw Error("cannot write the output");
  }
}

ProgressBar::ProgressBar() : enabled_(is_terminal(stderr)) {}

ProgressBar::~ProgressBar() {
  if (enabled_) std::fputs(kEraseLine, stderr);
}

void ProgressBar::show(const Progress& progress) const {
  if (!enabled_) return;
  constexpr std::size_t kCells = 24;
  const std::size_t filled = kCells * progress.done / std::max<std::size_t>(progress.total, 1);
  std::string line = fmt::format("[{:<{}}] {}/{} {}", std::string(filled, '#'), kCells,
                                 progress.done, progress.total, progress.activity);
  // One byte a column, and nothing in a file's name that could drive the terminal.
  std::replace_if(
      line.begin(), line.end(), [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  print(stderr, kEraseLine + line.substr(0, terminal_width() - 1));
}

}  // namespace opferry::cli
