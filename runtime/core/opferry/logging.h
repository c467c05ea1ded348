// Log lines on stderr, in glog's style. Those below `log_level` are built but not written.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "opferry/macros.h"

namespace opferry {
namespace detail {

// VLOG(n) has the level -n.
inline constexpr int kLogINFO = 0;
inline constexpr int kLogWARNING = 1;
inline constexpr int kLogERROR = 2;
inline constexpr int kLogFATAL = 3;

}  // namespace detail

inline int log_level = detail::kLogWARNING;

inline void ShowLogInfoToStderr() { log_level = detail::kLogINFO; }

namespace detail {

/// Writes what was streamed into it when the statement ends; a fatal line then aborts.
class LogLine {
 public:
  LogLine(int level, const char* file, int line) : level_(level) {
    text_ << '[' << "VIWEF"[std::clamp(level + 1, 0, 4)] << ' ' << file << ':' << line << "] ";
  }
  OPFERRY_DISABLE_COPY_AND_ASSIGN(LogLine);
  ~LogLine() {
    if (level_ >= log_level) std::fprintf(stderr, "%s\n", text_.str().c_str());
    if (level_ == kLogFATAL) std::abort();
  }

  std::ostream& stream() { return text_; }

 private:
  int level_;
  std::ostringstream text_;
};

/// Binds more loosely than `<<`, and so makes a whole streamed line a void expression.
struct Discard {
  void operator&(const std::ostream&) const {}
};

}  // namespace detail
}  // namespace opferry

// NOLINTBEGIN(bugprone-macro-parentheses): more is streamed onto the end
#define OPFERRY_DETAIL_LOG(level, condition)    \
  !(condition) ? void()                         \
               : ::opferry::detail::Discard() & \
                     ::opferry::detail::LogLine(level, __FILE__, __LINE__).stream()

#define OPFERRY_LOG(severity) OPFERRY_DETAIL_LOG(::opferry::detail::kLog##severity, true)
#define OPFERRY_LOG_IF(severity, condition) \
  OPFERRY_DETAIL_LOG(::opferry::detail::kLog##severity, condition)
#define OPFERRY_VLOG(level) OPFERRY_DETAIL_LOG(-(level), true)
#define OPFERRY_VLOG_IF(level, condition) OPFERRY_DETAIL_LOG(-(level), condition)
#define OPFERRY_ABORT_UNLESS(condition) \
  OPFERRY_LOG_IF(FATAL, !(condition)) << "Check failed: " #condition " "
// NOLINTEND(bugprone-macro-parentheses)

/// Counts nothing. It is a declaration with its own semicolon, which many callers leave out.
#define OPFERRY_LOG_API_USAGE_ONCE(...)                                          \
  [[maybe_unused]] static const bool OPFERRY_ANONYMOUS_VARIABLE(opferry_usage) = \
      (static_cast<void>(__VA_ARGS__), true);
