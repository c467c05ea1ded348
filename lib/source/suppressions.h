#pragma once

// Users need a way to keep a line as it is.

#include <string>
#include <vector>

#include "lib/source/source_text.h"

namespace opferry {

/// The comments, such as `// opferry: ignore`, that turn opferry off for some lines of a file.
class Suppressions {
 public:
  explicit Suppressions(const SourceText& text);

  /// Whether a finding on this line is turned off. If so, the comment counts as used.
  bool take(unsigned line);

  struct Remark {
    unsigned line;
    std::string text;
  };
  /// On the comments that turned nothing off, or that mean nothing.
  std::vector<Remark> remarks() const;

 private:
  struct Range {
    unsigned comment_line;
    unsigned first;
    unsigned last;
    bool was_used = false;
  };

  std::vector<Range> ranges_;
  std::vector<Remark> mistakes_;
};

}  // namespace opferry
