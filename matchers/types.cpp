// Written names of classes, enums, aliases and templates.

#include "matchers/finder.h"

namespace opferry {
namespace {

using namespace clang::ast_matchers;

bool follows_scope_operator(const UseCollector& collector, const UseDraft& draft) {
  const auto [file, offset] = collector.sources().getDecomposedLoc(draft.spelling.written_at());
  return collector.sources().getBufferData(file).take_front(offset).rtrim().ends_with("::");
}

/// `member`, if `name` is the `Class` of `template <> R Class::member<T>()`.
const clang::NamedDecl* specialised_member(const UseCollector& collector,
                                           const clang::NamedDecl& found,
                                           clang::SourceLocation begin,
                                           clang::SourceLocation name) {
  const auto* record = llvm::dyn_cast<clang::CXXRecordDecl>(&found);
  if (record == nullptr || !record->hasDefinition()) return nullptr;
  // The text comes first, since listing the members would load them all.
  const auto [file, offset] = collector.sources().getDecomposedSpellingLoc(name);
  const llvm::StringRef rest =
      collector.sources().getBufferData(file).substr(offset + found.getName().size());
  if (!rest.ltrim().starts_with("::")) return nullptr;
  for (const clang::Decl* member : record->getDefinition()->decls()) {
    const auto* primary = llvm::dyn_cast<clang::FunctionTemplateDecl>(member);
    if (primary == nullptr) continue;
    for (const clang::FunctionDecl* instance : primary->specializations()) {
      for (const clang::FunctionDecl* each : instance->redecls()) {
        if (each->getQualifierLoc() && each->getQualifierLoc().getBeginLoc() == begin)
          return primary;
      }
    }
  }
  return nullptr;
}

void collect_type(UseCollector& collector, const clang::NamedDecl* found,
                  clang::NestedNameSpecifierLoc qualifier, clang::SourceLocation name,
                  const clang::NamedDecl* sole_argument = nullptr) {
  if (found == nullptr || found->getIdentifier() == nullptr ||
      !collector.is_spelled(name, found->getName())) {
    return;
  }
  // An instantiation forgets that its std::optional was written c10::optional.
  if (llvm::isa<clang::TemplateDecl>(found) && found->isInStdNamespace()) return;
  std::optional<UseDraft> draft = collector.draft(UseKind::kType, name, *found);
  if (!draft) return;
  // Clang's own copies of a written type have no locations for its qualifier.
  const clang::SourceLocation begin = qualifier ? qualifier.getBeginLoc() : name;
  if (begin == name && (qualifier || follows_scope_operator(collector, *draft))) return;
  // In C10_THROW_ERROR(ValueError, ...) the macro supplies the namespace, and so does its
  // successor.
  if (collector.owner(collector.sources().getSpellingLoc(begin)) == Owner::kTorch) return;
  // Second, so that findings still name the template.
  if (sole_argument != nullptr) {
    std::vector<std::string>& names = draft->use.names;
    names.push_back(names.front() + "<" + qualified_name(*sole_argument) + ">");
  }
  // What the class becomes elsewhere does not have that member.
  if (const clang::NamedDecl* member = specialised_member(collector, *found, begin, name))
    draft->use.names = {qualified_name(*member) + "<>"};
  draft->use.extent = draft->locate_name({begin, name});
  collector.add(std::move(*draft));
}

const clang::NamedDecl* found_template(clang::TemplateName name) {
  if (const clang::UsingShadowDecl* shadow = name.getAsUsingShadowDecl()) return shadow;
  return name.getAsTemplateDecl();
}

/// The class, if that is all that stands in `<>`.
const clang::NamedDecl* sole_class(const clang::TemplateSpecializationType& type) {
  const llvm::ArrayRef<clang::TemplateArgument> arguments = type.template_arguments();
  if (arguments.size() != 1 || arguments[0].getKind() != clang::TemplateArgument::Type)
    return nullptr;
  return arguments[0].getAsType()->getAsRecordDecl();
}

void on_type(UseCollector& collector, const clang::TypeLoc& written) {
  const clang::TypeLoc type = written.getUnqualifiedLoc();  // Matchers stop at a `const`.
  if (const auto tag = type.getAs<clang::TagTypeLoc>()) {
    collect_type(collector, tag.getDecl(), tag.getQualifierLoc(), tag.getNameLoc());
  } else if (const auto alias = type.getAs<clang::TypedefTypeLoc>()) {
    collect_type(collector, alias.getDecl(), alias.getQualifierLoc(), alias.getNameLoc());
  } else if (const auto imported = type.getAs<clang::UsingTypeLoc>()) {
    collect_type(collector, imported.getDecl(), imported.getQualifierLoc(), imported.getNameLoc());
  } else if (const auto instance = type.getAs<clang::TemplateSpecializationTypeLoc>()) {
    collect_type(collector, found_template(instance.getTypePtr()->getTemplateName()),
                 instance.getQualifierLoc(), instance.getTemplateNameLoc(),
                 sole_class(*instance.getTypePtr()));
  } else if (const auto deduced = type.getAs<clang::DeducedTemplateSpecializationTypeLoc>()) {
    collect_type(collector, found_template(deduced.getTypePtr()->getTemplateName()),
                 deduced.getQualifierLoc(), deduced.getTemplateNameLoc());
  }
}

void on_template_argument(UseCollector& collector, const clang::TemplateArgumentLoc& argument) {
  if (argument.getArgument().getKind() != clang::TemplateArgument::Template) return;
  collect_type(collector, found_template(argument.getArgument().getAsTemplate()),
               argument.getTemplateQualifierLoc(), argument.getTemplateNameLoc());
}

}  // namespace

void match_types(Finder& finder) {
  finder.on(typeLoc(), on_type);
  finder.on(templateArgumentLoc(), on_template_argument);
}

}  // namespace opferry
