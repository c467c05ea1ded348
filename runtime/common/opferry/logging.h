// Log lines on stderr, in glog's style. By default those below WARNING are built but not written.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "opferry/macros.h"

namespace opferry::detail {

enum class Severity : int8_t { kVERBOSE, kINFO, kWARNING, kERROR, kFATAL };

inline std::atomic<Severity> least_written{Severity::kWARNING};

/// Writes what was streamed into it when the statement ends; a fatal line then aborts.
class LogLine {
 public:
  LogLine(Severity severity, const char* file, int line) : severity_(severity) {
    text_ << '[' << "VIWEF"[static_cast<int>(severity)] << ' ' << file << ':' << line << "] ";
  }
  OPFERRY_DISABLE_COPY_AND_ASSIGN(LogLine);
  ~LogLine() {
    if (severity_ >= least_written) std::fprintf(stderr, "%s\n", text_.str().c_str());
    if (severity_ == Severity::kFATAL) std::abort();
  }

  std::ostream& stream() { return text_; }

 private:
  Severity severity_;
  std::ostringstream text_;
};

/// Binds more loosely than `<<`, and so makes a whole streamed line a void expression.
struct Discard {
  void operator&(const std::ostream&) const {}
};

}  // namespace opferry::detail

namespace opferry {

inline void ShowLogInfoToStderr() { detail::least_written = detail::Severity::kINFO; }

}  // namespace opferry

// NOLINTBEGIN(bugprone-macro-parentheses): more is streamed onto the end
#define OPFERRY_DETAIL_LOG(severity, condition)                                                   \
  !(condition)                                                                                    \
      ? void()                                                                                    \
      : ::opferry::detail::Discard() &                                                            \
            ::opferry::detail::LogLine(::opferry::detail::Severity::severity, __FILE__, __LINE__) \
                .stream()

#define OPFERRY_LOG(severity) OPFERRY_DETAIL_LOG(k##severity, true)
#define OPFERRY_LOG_IF(severity, condition) OPFERRY_DETAIL_LOG(k##severity, condition)
#define OPFERRY_VLOG(level) OPFERRY_DETAIL_LOG(kVERBOSE, true)
#define OPFERRY_VLOG_IF(level, condition) OPFERRY_DETAIL_LOG(kVERBOSE, condition)
#define OPFERRY_ABORT_UNLESS(condition) \
  OPFERRY_DETAIL_LOG(kFATAL, !(condition)) << "Check failed: " #condition " "
// NOLINTEND(bugprone-macro-parentheses)
