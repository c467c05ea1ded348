#include "lib/decide/use_ledger.h"

#include <llvm/ADT/STLExtras.h>

#include "lib/base/codes.h"

namespace opferry {
namespace {

bool borrows_token(UseKind kind) {
  return kind == UseKind::kConstructor || kind == UseKind::kConversion;
}

bool is_unsupported(const Decision& decision) { return decision.status == Status::kUnsupported; }

}  // namespace

void UseLedger::add(const Use& use) {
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

void UseLedger::add(ForeignToken token) {
  foreign_.insert(token);
  accounted_[token.file].insert(token.offset);
}

std::optional<Decision> UseLedger::settle(std::vector<Decision> views) const {
  const Certainty certainty = views.front().certainty;
  const bool is_foreign_too = !borrows_token(views.front().kind) &&
                              foreign_.contains({views.front().file, views.front().name.begin});
  if (is_foreign_too && certainty != Certainty::kResolved) return std::nullopt;

  // Each resolved view happens, so the worst decides. Of candidates, only one does.
  if (certainty != Certainty::kResolved && !llvm::all_of(views, is_unsupported)) {
    std::erase_if(views, is_unsupported);
  }
  Decision result = *llvm::max_element(views, [](const Decision& a, const Decision& b) {
    return std::pair(a.status, a.rewrite.has_value()) < std::pair(b.status, b.rewrite.has_value());
  });
  const bool is_unresolved = certainty == Certainty::kUnresolved;
  if (is_unresolved && is_unsupported(result)) {
    result.refuse(
        {codes::kUninstantiated,
         "nothing instantiates this template, and on a tensor this could not be converted",
         "convert it together with code that instantiates it"});
    result.status = Status::kUnanalysed;
  }
  if (result.status >= Status::kUnsupported) return result;
  for (const Decision& view : views) llvm::append_range(result.includes, view.includes);

  const auto edited =
      llvm::find_if(views, [](const Decision& view) { return view.rewrite.has_value(); });
  if (edited == views.end()) return is_unresolved ? std::nullopt : std::optional(std::move(result));
  const auto agrees = [&](const Decision& view) { return view.rewrite == edited->rewrite; };
  result.rewrite = edited->rewrite;
  if (llvm::all_of(views, agrees) && !is_foreign_too && !is_unresolved) return result;

  // Tensors need an edit, and other types none: the compiler can choose.
  const auto is_compatible = [&](const Decision& view) {
    return agrees(view) || (!view.rewrite && !view.api.starts_with("at::Tensor::"));
  };
  if (edited->guarded && llvm::all_of(views, is_compatible)) {
    result.rewrite = edited->guarded;
    result.includes.emplace_back(kGuardHeader);
  } else {
    result.refuse({codes::kConflict,
                   "this text is used with several types, which need different edits",
                   "give tensors a macro, overload or specialization of their own"});
  }
  return result;
}

std::vector<std::vector<Decision>> UseLedger::settle() const {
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
