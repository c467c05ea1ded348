// Declarations that make PyTorch's names visible: `using`, `using namespace` and namespace aliases.

#include <clang/Lex/Lexer.h>

#include "matchers/api_name.h"
#include "matchers/finder.h"

namespace opferry {
namespace {

using namespace clang::ast_matchers;

/// The declaration's text, with the semicolon that Clang leaves out.
std::optional<Span> statement_span(const UseCollector& collector, const UseDraft& draft,
                                   const clang::Decl& declaration) {
  std::optional<Span> span = draft.spelling.span(declaration.getSourceRange());
  const clang::SourceManager& sources = collector.sources();
  const auto next = clang::Lexer::findNextToken(sources.getSpellingLoc(declaration.getEndLoc()),
                                                sources, collector.language());
  if (span && next && next->is(clang::tok::semi)) {
    span->end = sources.getFileOffset(next->getEndLoc());
  }
  return span;
}

void collect_namespace(UseCollector& collector, const clang::Decl& declaration,
                       const clang::NamespaceDecl* imported) {
  if (imported == nullptr || declaration.isImplicit()) return;
  const std::string name = qualified_name(*imported);
  if (!is_torch_namespace(name.substr(0, name.find("::")))) return;
  // What the project adds to the namespace must stay visible. None of that is precompiled, and
  // asking would look up each of the thousands of headers that open `at`.
  for (const clang::NamespaceDecl* part : imported->redecls()) {
    if (!part->isFromASTFile() && collector.owner(part->getLocation()) == Owner::kProject) return;
  }
  std::optional<UseDraft> draft = collector.draft(UseKind::kImport, declaration.getEndLoc());
  if (!draft) return;
  draft->use.names = {name};
  draft->locate_name(declaration.getSourceRange());
  draft->use.extent = statement_span(collector, *draft, declaration);
  collector.add(std::move(*draft));
}

void on_directive(UseCollector& collector, const clang::UsingDirectiveDecl& directive) {
  collect_namespace(collector, directive, directive.getNominatedNamespace());
}

void on_alias(UseCollector& collector, const clang::NamespaceAliasDecl& alias) {
  collect_namespace(collector, alias, alias.getNamespace());
}

void on_using(UseCollector& collector, const clang::UsingDecl& declaration) {
  if (declaration.shadow_size() == 0 || declaration.getDeclContext()->isRecord()) return;
  const clang::UsingShadowDecl& shadow = **declaration.shadow_begin();
  const clang::NamedDecl& target = *shadow.getTargetDecl();
  // `using std::exp;` also brings in PyTorch's overloads, and stays.
  std::vector<std::string> names = collector.torch_names(shadow);
  if (names.empty() || names.front().starts_with("std::")) return;

  UseKind kind = UseKind::kType;
  if (llvm::isa<clang::VarDecl, clang::EnumConstantDecl>(target)) kind = UseKind::kConstant;
  if (target.getAsFunction() != nullptr) kind = UseKind::kImport;
  std::optional<UseDraft> draft = collector.draft(kind, declaration.getLocation());
  if (!draft) return;
  Use& use = draft->use;
  use.names = std::move(names);
  use.extent =
      draft->locate_name({declaration.getQualifierLoc().getBeginLoc(), declaration.getLocation()});
  use.using_declaration = statement_span(collector, *draft, declaration);
  if (kind == UseKind::kImport) use.extent = use.using_declaration;
  collector.add(std::move(*draft));
}

}  // namespace

void match_imports(Finder& finder) {
  // An instantiation's copies of these do not keep where they start.
  finder.on(usingDirectiveDecl(unless(isInstantiated())), on_directive);
  finder.on(namespaceAliasDecl(unless(isInstantiated())), on_alias);
  finder.on(usingDecl(unless(isInstantiated())), on_using);
}

}  // namespace opferry
