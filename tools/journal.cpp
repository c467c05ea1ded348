#include "tools/journal.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include "opferry/sync.h"
#include "tools/file_writing.h"

namespace opferry::cli {
namespace {

// Rows of five fields, each ended by the one byte that no path holds.
constexpr std::size_t kFields = 5;
constexpr std::string_view kHeading = "opferry journal 1";

void add_row(std::string& text, std::string_view tag, const Move& move = {}) {
  for (const std::string_view field : std::initializer_list<std::string_view>{
           tag, move.path.native(), move.draft.native(), move.before, move.after}) {
    text.append(field).push_back('\0');
  }
}

}  // namespace

std::string format_journal(const Journal& journal) {
  std::string text;
  add_row(text, kHeading);
  for (const JournalStep& step : journal) {
    add_row(text, "step");
    for (const Move& move : step.moves) add_row(text, "move", move);
    for (const std::filesystem::path& entry : step.entries) add_row(text, "entry", {entry});
  }
  add_row(text, "end");
  return text;
}

Journal parse_journal(std::string_view text) {
  llvm::SmallVector<llvm::StringRef> fields;
  llvm::StringRef(text).split(fields, '\0');
  Journal journal;
  if (std::string_view(fields.front()) != kHeading) return {};
  for (std::size_t row = kFields; row + kFields <= fields.size(); row += kFields) {
    const llvm::StringRef tag = fields[row];
    Move move = {fields[row + 1].str(), fields[row + 2].str(), fields[row + 3].str(),
                 fields[row + 4].str()};
    if (tag == "end") return journal;
    if (tag == "step") {
      journal.emplace_back();
    } else if (tag == "entry" && !journal.empty()) {
      journal.back().entries.push_back(std::move(move.path));
    } else if (tag == "move" && !journal.empty() && is_safe_path(move.path) &&
               is_safe_path(move.draft) && is_draft_name(move.draft.filename())) {
      journal.back().moves.push_back(std::move(move));
    } else {
      break;
    }
  }
  return {};
}

}  // namespace opferry::cli
