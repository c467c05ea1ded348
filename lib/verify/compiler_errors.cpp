#include "lib/verify/compiler_errors.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <optional>

namespace opferry {
namespace {

using Place = CompilerError::Place;
using Groups = llvm::SmallVector<llvm::StringRef>;

/// A template's arguments can fill megabytes, and say nothing about the place.
constexpr std::size_t kMaxMessage = 400;

Place place_of(llvm::StringRef file, llvm::StringRef line) {
  Place place = {file.str()};
  line.getAsInteger(10, place.line);
  return place;
}

/// g++'s `required from here` and `In file included from`, which come before their error.
std::optional<Place> lead_in(llvm::StringRef line) {
  static const llvm::Regex kRequired("^(.+):([0-9]+):[0-9]+:   (required|recursively|in )");
  static const llvm::Regex kIncluded("^(In file included| +) from (.+):([0-9]+)[:,]$");
  Groups groups;
  if (kRequired.match(line, &groups)) return place_of(groups[1], groups[2]);
  if (kIncluded.match(line, &groups)) return place_of(groups[2], groups[3]);
  return std::nullopt;
}

/// nvcc's `at line N of FILE`, and the notes on macros and instantiations, which come after.
std::optional<Place> follow_up(llvm::StringRef whole_line) {
  static const llvm::Regex kNote("^(.+):([0-9]+):[0-9]+: note: in ");
  Groups groups;
  if (kNote.match(whole_line.take_front(kMaxMessage * 4), &groups))
    return place_of(groups[1], groups[2]);
  const auto [line, file] = whole_line.rsplit(" at line ").second.split(" of ");
  return file.empty() ? std::nullopt : std::optional(place_of(file.trim(" \""), line));
}

std::optional<CompilerError> error_in(llvm::StringRef line) {
  static const llvm::Regex kGnu(
      "^(.*[^0-9:]|.*[^:0-9][0-9]+):([0-9]+):([0-9]+:)? (fatal )?error: (.*)");
  static const llvm::Regex kNvcc(R"(^(.+)\(([0-9]+)\): (catastrophic )?error[^:]*: (.*))");
  Groups groups;
  if (!line.contains("error") || !(kGnu.match(line, &groups) || kNvcc.match(line, &groups)))
    return std::nullopt;
  return CompilerError{groups.back().take_front(kMaxMessage).str(),
                       {place_of(groups[1], groups[2])}};
}

}  // namespace

std::vector<CompilerError> read_compiler_errors(std::string_view output) {
  std::vector<CompilerError> errors;
  // g++ gives these once for all the errors in one instantiation.
  std::vector<Place> leading;
  bool is_leading_complete = false;
  for (const llvm::StringRef whole_line : llvm::split(output, '\n')) {
    const llvm::StringRef line = whole_line.take_front(kMaxMessage * 4);
    if (std::optional<CompilerError> error = error_in(line)) {
      llvm::append_range(error->places, leading);
      errors.push_back(std::move(*error));
      is_leading_complete = true;
    } else if (std::optional<Place> before = lead_in(line)) {
      if (std::exchange(is_leading_complete, false)) leading.clear();
      leading.push_back(std::move(*before));
    } else if (std::optional<Place> after = follow_up(whole_line); after && !errors.empty()) {
      errors.back().places.push_back(std::move(*after));
    }
  }
  return errors;
}

}  // namespace opferry
