#include "tools/terminal.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "opferry/error.h"
#include "opferry/report.h"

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

bool wants_colour(std::FILE* stream) {
  return is_terminal(stream) && environment("NO_COLOR").empty();
}

/// One byte a column, and nothing in a file's name that could drive the terminal.
std::string plain(std::string line) {
  std::replace_if(
      line.begin(), line.end(), [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return line;
}

/// For a log. Compiling takes minutes, in which silence looks like a hang.
void log_progress(const Progress& progress) {
  if (progress.stage != Progress::Stage::kVerifying) return;
  print(stderr,
        plain(fmt::format("[{}/{}] {}", progress.done, progress.total, progress.activity)) + '\n');
}

/// One line, erased at the end.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { std::fputs(kEraseLine, stderr); }

  static void show(const Progress& progress) {
    constexpr std::size_t kCells = 24;
    const std::size_t filled = kCells * progress.done / std::max<std::size_t>(progress.total, 1);
    const std::string line = fmt::format("[{:<{}}] {}/{} {}", std::string(filled, '#'), kCells,
                                         progress.done, progress.total, progress.activity);
    print(stderr, kEraseLine + plain(line).substr(0, terminal_width() - 1));
  }
};

}  // namespace

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

void print(std::FILE* stream, std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stream) != text.size() || std::fflush(stream) != 0) {
    throw Error("cannot write the output");
  }
}

void print_findings(std::FILE* stream, const Conversion& conversion, Status least,
                    const std::filesystem::path& port) {
  const std::filesystem::path here = std::filesystem::current_path();
  const bool colour = wants_colour(stream);
  std::string text;
  for (Finding finding : conversion.findings) {
    if (finding.status < least) continue;
    // A path that works from here, so that editors can follow it.
    const bool is_in_port = !port.empty() && finding.code == "merge-conflict";
    const std::filesystem::path path = (is_in_port ? port : conversion.root) / finding.file;
    const std::filesystem::path relative = path.lexically_relative(here);
    finding.file = *relative.begin() == ".." ? path : relative;
    text += format_finding(finding, colour);
  }
  print(stream, text + format_summary(conversion));
}

Conversion convert_with_progress(Options options) {
  options.on_progress = log_progress;
  if (!is_terminal(stderr)) return convert(options);
  const ProgressBar bar;
  options.on_progress = ProgressBar::show;
  return convert(options);
}

}  // namespace opferry::cli
