#include "matchers/collector.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/NestedNameSpecifier.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Preprocessor.h>

namespace opferry {

using clang::SourceLocation;

namespace {

/// The first declaration of `at` in `using at::Tensor;`.
const clang::NamespaceDecl* source_namespace(const clang::UsingShadowDecl& shadow) {
  const auto* declaration = llvm::dyn_cast<clang::UsingDecl>(shadow.getIntroducer());
  if (declaration == nullptr) return nullptr;
  const clang::NestedNameSpecifier qualifier = declaration->getQualifier();
  if (qualifier.getKind() != clang::NestedNameSpecifier::Kind::Namespace) return nullptr;
  return qualifier.getAsNamespaceAndPrefix().Namespace->getNamespace()->getCanonicalDecl();
}

}  // namespace

std::optional<Span> UseDraft::locate_name(clang::SourceRange tokens) {
  const std::optional<Span> span = spelling.span(tokens);
  if (span) use.qualified_name = *span;
  return span;
}

void UseDraft::make_external(const clang::NamedDecl& declaration) {
  use.external = use.optional = true;
  use.names = {qualified_name(declaration)};
}

UseCollector::UseCollector(const clang::Preprocessor& preprocessor, const MatchScope& scope,
                           Matches& matches)
    : preprocessor_(preprocessor), scope_(scope), matches_(matches) {}

const clang::SourceManager& UseCollector::sources() const {
  return preprocessor_.getSourceManager();
}

const clang::LangOptions& UseCollector::language() const { return preprocessor_.getLangOpts(); }

UseCollector::FileOrigin UseCollector::origin(SourceLocation file_location) {
  const clang::FileID file = sources().getFileID(file_location);
  if (file.isInvalid()) return {};
  const auto [entry, is_new] = origins_.try_emplace(file);
  if (!is_new) return entry->second;
  if (const auto reference = sources().getFileEntryRefForID(file)) {
    if (scope_.is_torch_file(reference->getName())) {
      entry->second.owner = Owner::kTorch;
    } else if (const auto id = scope_.project_file(reference->getName())) {
      entry->second = {Owner::kProject, *id};
    }
  }
  return entry->second;
}

Owner UseCollector::owner(SourceLocation location) {
  return origin(sources().getExpansionLoc(location)).owner;
}

Owner UseCollector::owner(const clang::Decl& declaration) {
  const clang::Decl* pattern = &declaration;
  // An explicit instantiation or specialization in the project does not make the template its own.
  if (const auto* instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(pattern)) {
    pattern = instance->getSpecializedTemplate();
  }
  Owner result = Owner::kProject;
  for (const clang::Decl* redeclaration : pattern->redecls()) {
    result = std::max(result, owner(redeclaration->getLocation()));
  }
  return result;
}

std::optional<UseDraft> UseCollector::draft(UseKind kind, SourceLocation anchor) {
  if (anchor.isInvalid()) return std::nullopt;
  Spelling spelling(sources(), language(), anchor);
  const FileOrigin file = origin(spelling.written_at());
  if (file.owner != Owner::kProject) return std::nullopt;
  Use use;
  use.kind = kind;
  use.file = file.id;
  use.name = use.qualified_name = spelling.anchor();
  return UseDraft{std::move(use), std::move(spelling)};
}

std::optional<UseDraft> UseCollector::draft(UseKind kind, SourceLocation anchor,
                                            const clang::NamedDecl& found) {
  std::optional<UseDraft> result = draft(kind, anchor);
  if (!result) return std::nullopt;
  Use& use = result->use;

  const clang::NamedDecl& target = *found.getUnderlyingDecl();
  use.names = torch_names(found);
  use.imported =
      llvm::isa<clang::UsingShadowDecl>(found) && owner(found.getLocation()) == Owner::kProject;
  if (use.names.empty() && is_wanted_external(kind, target)) result->make_external(target);
  if (!use.names.empty()) return result;
  matches_.foreign_tokens.insert({use.file, use.name.begin});
  return std::nullopt;
}

bool UseCollector::is_wanted_external(UseKind kind, const clang::NamedDecl& declaration) {
  return owner(declaration) == Owner::kOther &&
         scope_.wants_external(kind, qualified_name(declaration));
}

std::vector<std::string> UseCollector::torch_names(const clang::NamedDecl& found) {
  const clang::NamedDecl& target = *found.getUnderlyingDecl();
  const Owner target_owner = owner(target);
  std::vector<std::string> names;
  if (const auto* shadow = llvm::dyn_cast<clang::UsingShadowDecl>(&found)) {
    const clang::NamedDecl* scope = source_namespace(*shadow);
    if (owner(shadow->getLocation()) == Owner::kTorch) {
      names.push_back(qualified_name(*shadow));
    } else if (scope != nullptr && owner(scope->getLocation()) == Owner::kTorch &&
               target_owner != Owner::kProject) {
      names.push_back(qualified_name(*scope) + "::" + shadow->getNameAsString());
    }
  }
  if (target_owner == Owner::kTorch) names.push_back(qualified_name(target));
  return names;
}

void UseCollector::add_foreign(SourceLocation token) {
  if (const auto site = draft(UseKind::kOperator, token)) {
    matches_.foreign_tokens.insert({site->use.file, site->use.name.begin});
  }
}

bool UseCollector::is_spelled(SourceLocation location, llvm::StringRef text) const {
  llvm::SmallString<32> buffer;
  return location.isValid() &&
         preprocessor_.getSpelling(sources().getSpellingLoc(location), buffer) == text;
}

std::vector<std::string> UseCollector::member_names(clang::QualType type,
                                                    const std::string& member) {
  std::vector<std::string> names;
  const clang::NamedDecl* declaration = class_of(type);
  if (declaration == nullptr) return names;
  if (owner(*declaration) == Owner::kTorch) {
    names.push_back(qualified_name(*declaration) + "::" + member);
  }
  const auto* record = llvm::dyn_cast<clang::CXXRecordDecl>(declaration);
  if (record == nullptr || !record->hasDefinition() || record->isDependentContext()) return names;
  for (const clang::CXXBaseSpecifier& base : record->bases()) {
    llvm::append_range(names, member_names(base.getType(), member));
  }
  return names;
}

const Effects& UseCollector::effects_of(const clang::Stmt& expression) {
  const auto known = effects_.find(&expression);
  if (known != effects_.end()) return known->second;
  Effects found(*this, expression);
  return effects_.emplace(&expression, std::move(found)).first->second;
}

void UseCollector::find_tensor_class(clang::ASTContext& context) {
  const auto* scope = context.getTranslationUnitDecl()
                          ->lookup(&context.Idents.get("at"))
                          .find_first<clang::NamespaceDecl>();
  if (scope == nullptr) return;
  for (const char* name : {"Tensor", "TensorBase"}) {
    const auto* record =
        scope->lookup(&context.Idents.get(name)).find_first<clang::CXXRecordDecl>();
    if (record != nullptr && record->hasDefinition())
      tensor_classes_.push_back(record->getDefinition());
  }
}

std::vector<const clang::NamedDecl*> UseCollector::tensor_members(
    clang::DeclarationName name) const {
  for (const clang::CXXRecordDecl* record : tensor_classes_) {
    if (const auto found = record->lookup(name); !found.empty())
      return {found.begin(), found.end()};
  }
  return {};
}

std::string qualified_name(const clang::NamedDecl& declaration) {
  std::string name = declaration.getNameAsString();
  for (const clang::DeclContext* context = declaration.getDeclContext(); context != nullptr;
       context = context->getParent()) {
    const auto* named = llvm::dyn_cast<clang::NamedDecl>(context);
    if (named == nullptr || named->getIdentifier() == nullptr || context->isInlineNamespace() ||
        context->isTransparentContext()) {
      continue;
    }
    name.insert(0, named->getNameAsString() + "::");
  }
  return name;
}

const clang::NamedDecl* class_of(clang::QualType type) {
  if (type.isNull()) return nullptr;
  const clang::QualType bare = type.getNonReferenceType().getCanonicalType();
  if (const clang::TagDecl* tag = bare->getAsTagDecl()) return tag;
  const auto* dependent = bare->getAs<clang::TemplateSpecializationType>();
  return dependent == nullptr ? nullptr : dependent->getTemplateName().getAsTemplateDecl();
}

}  // namespace opferry
