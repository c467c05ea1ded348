#include "lib/rules/rule.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace opferry {
namespace {

std::string without_spaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

}  // namespace

bool Rule::has_subject(UseKind kind) const {
  return llvm::any_of(subjects, [&](const Subject& subject) { return subject.kind == kind; });
}

Status Rule::status() const {
  if (!unsupported.empty()) return Status::kUnsupported;
  return caveat.empty() ? Status::kConverted : Status::kCaveat;
}

BoundUse::BoundUse(const Rule& rule, const Use& use)
    : rule_(rule),
      use_(use),
      shifted_(use.kind == UseKind::kFunction && rule.has_subject(UseKind::kMethod) &&
               !use.arguments.empty()) {
  if (use.self) self_ = &*use.self;
  if (shifted_) self_ = &use.arguments.front();
  for (const Operand& argument : llvm::drop_begin(use.arguments, shifted_ ? 1 : 0)) {
    arguments_.push_back(&argument);
  }
}

const Operand* BoundUse::operand(const std::string& label) const {
  if (label == "self") return self_;
  if (!rule_.params) return nullptr;
  const std::size_t index = llvm::find(*rule_.params, label) - rule_.params->begin();
  return index < arguments_.size() ? arguments_[index] : nullptr;
}

std::optional<Span> BoundUse::argument_list() const {
  std::optional<Span> list = use_.argument_list;
  if (!list || !shifted_) return list;
  if (arguments_.empty() || !arguments_.front()->written) return Span{list->end, list->end};
  const std::optional<Span> first = arguments_.front()->span;
  return first ? std::optional(Span{first->begin, list->end}) : std::nullopt;
}

std::string BoundUse::overload() const {
  const llvm::ArrayRef<std::string> types = use_.parameter_types;
  return llvm::join(types.drop_front(shifted_ && !types.empty() ? 1 : 0), ", ");
}

bool BoundUse::has_fact(const std::string& label, const std::vector<std::string>& any_of) const {
  const auto has_one = [&](const Operand* subject) {
    return llvm::any_of(any_of,
                        [&](const auto& f) { return llvm::is_contained(subject->facts, f); });
  };
  if (label == "args") return llvm::any_of(arguments_, has_one);
  const Operand* subject = operand(label);
  return subject != nullptr ? has_one(subject) : llvm::is_contained(any_of, "omitted");
}

bool BoundUse::fits() const {
  if (rule_.params) {
    // Where the overload is unknown, so are the arguments that it would fill in.
    const std::size_t declared = rule_.params->size();
    const bool rest_is_optional =
        !use_.overload_known && arguments_.size() < declared &&
        llvm::all_of(
            llvm::drop_begin(*rule_.params, arguments_.size()),
            [&](const std::string& label) { return rule_.defaults.contains(label); });
    if (arguments_.size() != declared && !rest_is_optional) return false;
  }
  if (!rule_.overloads.empty() && use_.overload_known) {
    const std::string own = without_spaces(overload());
    const auto is_own = [&](const std::string& listed) { return without_spaces(listed) == own; };
    if (llvm::none_of(rule_.overloads, is_own)) return false;
  }
  const auto holds = [&](const auto& entry) { return has_fact(entry.first, entry.second); };
  return llvm::all_of(rule_.when, holds) && llvm::none_of(rule_.unless, holds);
}

}  // namespace opferry
