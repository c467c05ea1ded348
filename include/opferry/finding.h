#pragma once

// No use of PyTorch is passed over in silence: each ends as one of these.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace opferry {

enum class Status : std::uint8_t {
  kConverted,
  kCaveat,       ///< Converted, with a stated difference.
  kUnsupported,  ///< Left as it was.
  kUnanalysed,   ///< Not a use but a region, which may hold any number of them.
};

std::string_view to_string(Status status);

/// What became of one use of PyTorch. Text taken from a source keeps that source's encoding.
struct Finding {
  std::string file;     ///< Relative to the project's root.
  unsigned line = 0;    ///< From 1, in the input.
  unsigned column = 0;  ///< From 1, in bytes.
  std::string api;
  Status status = Status::kConverted;
  std::string code;  ///< Stable; docs/cli.md lists them.
  std::string message;
  std::string hint;
  std::string rule;         ///< The id of the rule that decided, if one did.
  std::string excerpt;      ///< The source line.
  unsigned offset = 0;      ///< Of `line` and `column`, in bytes from the start of the file.
  unsigned length = 0;      ///< Of the use's name, in bytes; 0 for a region.
  std::string replacement;  ///< The new text, unless there is none or it is long.
};

struct Summary {
  unsigned converted = 0;
  unsigned caveat = 0;
  unsigned unsupported = 0;
  unsigned unanalysed = 0;

  unsigned uses() const { return converted + caveat + unsupported; }
  bool complete() const { return unsupported == 0 && unanalysed == 0; }
};

Summary summarize(std::span<const Finding> findings);

}  // namespace opferry
