#include "matchers/named_by_macro.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/AST/ParentMapContext.h>
#include <clang/Basic/SourceManager.h>

#include "matchers/operands.h"

namespace opferry {
namespace {

/// The call of the macro that expands to just this call, perhaps in parentheses.
std::optional<Span> whole_macro_call(const Spelling& caller, const CallParts& parts) {
  const clang::Expr* expression = &parts.call;
  while (expression != nullptr) {
    if (const auto span = caller.span(expression->getSourceRange())) return span;
    if (parts.overload == nullptr) break;
    const auto parents = parts.overload->getASTContext().getParents(*expression);
    const auto* parent = parents.empty() ? nullptr : parents[0].get<clang::Expr>();
    const bool adds_nothing =
        parent != nullptr && parent->IgnoreUnlessSpelledInSource()->IgnoreParens() == &parts.call;
    expression = adds_nothing ? parent : nullptr;
  }
  return std::nullopt;
}

/// Writes the converted call in place of the macro's, whose arguments must hold all its operands.
std::optional<Use> in_place_of_macro_call(UseCollector& collector, const UseDraft& named,
                                          const Spelling& body, const CallParts& parts) {
  const clang::SourceManager& sources = collector.sources();
  const std::optional<Spelling> caller = body.caller();
  const std::optional<Span> extent = caller ? whole_macro_call(*caller, parts) : std::nullopt;
  if (!extent) return std::nullopt;
  const clang::FileID file = sources.getFileID(caller->written_at());
  const Span macro = caller->anchor();
  if (collector.scope().has_several_definitions(
          sources.getBufferData(file).slice(macro.begin, macro.end)))
    return std::nullopt;
  const auto is_inside = [&](const Spelling& spelling, std::optional<Span> span) {
    return sources.getFileID(spelling.written_at()) == file && span && extent->contains(*span);
  };
  bool is_whole = is_inside(named.spelling, named.use.name);
  const auto describe = [&](const clang::Expr& expression) {
    const clang::Expr& bare =
        expression.isDefaultArgument() ? expression : *as_written(expression).IgnoreParens();
    const Spelling own(sources, collector.language(), bare.getBeginLoc());
    Operand operand = describe_operand(collector, own, bare);
    is_whole &= !operand.written || is_inside(own, operand.span);
    return operand;
  };

  UseDraft draft = named;
  Use& use = draft.use;
  describe_arguments(collector, draft, arguments_of(parts.call), parts.overload);
  use.self = describe(*parts.receiver);
  Span list = {extent->end - 1, extent->end - 1};
  for (auto&& [operand, argument] : llvm::zip(use.arguments, arguments_of(parts.call))) {
    operand = describe(*argument);
    if (!operand.span) continue;
    // The list is copied as it stands, so the macro must not have changed its order.
    is_whole &= list.empty() ||
                sources.getBufferData(file).slice(list.end, operand.span->begin).trim() == ",";
    list = {list.empty() ? operand.span->begin : list.begin, operand.span->end};
  }
  use.has_template_arguments = parts.angles.isValid();
  if (use.has_template_arguments) {
    use.template_arguments = named.spelling.between(parts.angles.getBegin(), parts.angles.getEnd());
    is_whole &= use.template_arguments.has_value();
  }
  use.argument_list = list;
  use.extent = extent;
  return is_whole ? std::optional(std::move(use)) : std::nullopt;
}

/// Edits the text around the parameter, or around the macro in `x.DATA_PTR()`. That holds only if
/// all that it stands for agree.
std::optional<Use> in_macro_body(UseCollector& collector, const Use& named, UseDraft body,
                                 const CallParts& parts) {
  const std::optional<Span> parameter = body.spelling.span(parts.name);
  const FileId file = body.use.file;
  if (!parameter) return std::nullopt;
  Use& use = body.use = named;
  use.file = file;
  use.name = use.qualified_name = *parameter;
  if (parts.receiver != nullptr) {
    use.self = describe_operand(collector, body.spelling, *parts.receiver);
    use.self->facts.emplace_back("named_by_macro");
  } else if (!body.locate_name({parts.call.getBeginLoc(), parts.name})) {
    return std::nullopt;
  }
  describe_arguments(collector, body, arguments_of(parts.call), parts.overload);
  locate_call(collector, body, parts.call, parts.angles);
  return use.extent ? std::optional(std::move(use)) : std::nullopt;
}

}  // namespace

bool collect_named_by_macro(UseCollector& collector, const UseDraft& draft,
                            const CallParts& parts) {
  if (parts.joint.isInvalid() || draft.spelling.is_beside(parts.joint)) return false;
  const std::optional<UseDraft> body = collector.draft(draft.use.kind, parts.joint);
  if (!body || body->spelling.is_beside(parts.name)) return false;
  std::optional<Use> use;
  // A function's macro names PyTorch's namespace, so its body must change in any case.
  if (parts.receiver != nullptr)
    use = in_place_of_macro_call(collector, draft, body->spelling, parts);
  if (!use) use = in_macro_body(collector, draft.use, *body, parts);
  if (!use) return false;
  use->is_named_by_macro = true;
  collector.add({std::move(*use), body->spelling});
  return true;
}

void add_foreign_parameter(UseCollector& collector, clang::SourceLocation joint,
                           clang::SourceLocation name) {
  if (name.isFileID()) return;
  const std::optional<UseDraft> body = collector.draft(UseKind::kMethod, joint);
  if (const std::optional<Span> parameter = body ? body->spelling.span(name) : std::nullopt)
    collector.add_foreign({body->use.file, parameter->begin});
}

}  // namespace opferry
