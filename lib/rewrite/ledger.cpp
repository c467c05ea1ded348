#include "lib/rewrite/ledger.h"

#include <llvm/ADT/STLExtras.h>

#include "lib/report/codes.h"

namespace opferry {
namespace {

bool borrows_token(UseKind kind) {
  return kind == UseKind::kConstructor || kind == UseKind::kConversion;
}

bool is_unsupported(const Decision& decision) { return decision.status == Status::kUnsupported; }

}  // namespace

void Ledger::add(const Use& use) {
  const SourceFile& file = project_[use.file];
  if (!borrows_token(use.kind) && use.certainty != Certainty::kUnresolved) {
    for (const Token& token : file.text.tokens(use.qualified_name)) {
      accounted_[use.file].insert(token.span.begin);
    }
  }
  std::optional<Decision> decision = decide(use, file, rules_);
  if (!decision) return;

  std::vector<Decision>& views =
      views_[{use.file, use.name.begin, borrows_token(use.kind) ? decision->api : ""}];
  if (!views.empty() && views.front().certainty > decision->certainty) return;
  if (!views.empty() && views.front().certainty < decision->certainty) views.clear();
  const auto repeats = [&](const Decision& view) {
    return view.rule == decision->rule && view.status == decision->status &&
           view.rewrite == decision->rewrite;
  };
  if (llvm::none_of(views, repeats)) views.push_back(std::move(*decision));
}

void Ledger::add(ForeignToken token) {
  foreign_.insert(token);
  accounted_[token.file].insert(token.offset);
}

std::optional<Decision> Ledger::settle(std::vector<Decision> views) const {
  const Certainty certainty = views.front().certainty;
  const bool is_foreign_too = !borrows_token(views.front().kind) &&
                              foreign_.contains({views.front().file, views.front().name.begin});
  if (is_foreign_too && certainty != Certainty::kResolved) return std::nullopt;

  // Each resolved view happens, so the worst decides. Of candidates, only one does.
  if (certainty != Certainty::kResolved && !llvm::all_of(views, is_unsupported)) {
    std::erase_if(views, is_unsupported);
  }
  Decision result = *llvm::max_element(
      views, [](const Decision& a, const Decision& b) { return a.status < b.status; });

  if (certainty == Certainty::kUnresolved) {
    if (!result.rewrite && !is_unsupported(result)) return std::nullopt;
    result.refuse({codes::kUninstantiated,
                   "nothing instantiates this template, so it is unknown whether this is a tensor",
                   "convert it together with code that instantiates it"});
    result.status = Status::kUnanalysed;
    return result;
  }
  if (is_unsupported(result)) return result;

  const auto differs = [&](const Decision& view) { return view.rewrite != result.rewrite; };
  if (llvm::any_of(views, differs) || (is_foreign_too && result.rewrite)) {
    result.refuse({codes::kConflict,
                   "this text is used with several types, which need different edits",
                   "give tensors a macro, overload or specialization of their own"});
    return result;
  }
  for (const Decision& view : views) llvm::append_range(result.includes, view.includes);
  return result;
}

std::vector<std::vector<Decision>> Ledger::settle() const {
  std::vector<std::vector<Decision>> by_file(project_.sources().size());
  for (const auto& [site, views] : views_) {
    std::optional<Decision> decision = settle(views);
    if (!decision) continue;
    std::vector<Decision>& settled = by_file[decision->file];
    // An unsupported name stays whole: `at::ScalarType::QInt8` keeps its `at::ScalarType`.
    while (is_unsupported(*decision) && !borrows_token(decision->kind) && !settled.empty() &&
           settled.back().kind == UseKind::kType &&
           decision->qualified_name.contains(settled.back().name)) {
      settled.pop_back();
    }
    settled.push_back(std::move(*decision));
  }
  return by_file;
}

}  // namespace opferry
