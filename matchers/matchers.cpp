#include "matchers/matchers.h"

#include <clang/AST/ASTConsumer.h>

#include <map>
#include <set>

#include "matchers/finder.h"
#include "matchers/gradients.h"
#include "matchers/macros.h"

namespace opferry {
namespace {

/// An instantiation forgets that it found a template through a using-declaration. Its pattern
/// knows.
void recall_imported_types(std::vector<Use>& uses) {
  std::set<std::pair<FileId, std::uint32_t>> imported;
  for (const Use& use : uses) {
    if (use.kind == UseKind::kType && use.imported) imported.emplace(use.file, use.name.begin);
  }
  for (Use& use : uses) {
    if (use.kind == UseKind::kType) use.imported = imported.contains({use.file, use.name.begin});
  }
}

class MatchingConsumer : public clang::ASTConsumer {
 public:
  MatchingConsumer(clang::Preprocessor& preprocessor, const MatchScope& scope, Matches& matches)
      : collector_(preprocessor, scope, matches), matches_(matches) {
    match_macros(preprocessor, collector_);
  }

  bool shouldSkipFunctionBody(clang::Decl* function) override {
    return collector_.owner(function->getLocation()) != Owner::kProject;
  }

  /// A kernel may be instantiated for hundreds of sizes. What it uses depends on its types, and its
  /// template is searched too, so a few for each list of types are enough.
  void HandleCXXImplicitFunctionInstantiation(clang::FunctionDecl* function) override {
    const clang::TemplateArgumentList* arguments = function->getTemplateSpecializationArgs();
    if (arguments == nullptr || !function->hasAttr<clang::CUDAGlobalAttr>()) return;
    std::vector<const void*> key = {function->getPrimaryTemplate()};
    for (const clang::TemplateArgument& argument : arguments->asArray()) {
      if (argument.getKind() == clang::TemplateArgument::Integral) continue;
      if (argument.getKind() != clang::TemplateArgument::Type) return;
      key.push_back(argument.getAsType().getCanonicalType().getAsOpaquePtr());
    }
    if (++kernel_instances_[key] > kMaxKernelInstances) function->setHasSkippedBody();
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    // Walking the whole unit would load every declaration of the precompiled header.
    std::vector<clang::Decl*> own;
    for (clang::Decl* declaration : context.getTranslationUnitDecl()->noload_decls()) {
      if (!declaration->isFromASTFile() &&
          collector_.owner(declaration->getLocation()) == Owner::kProject) {
        own.push_back(declaration);
      }
    }
    context.setTraversalScope(own);
    collector_.find_tensor_class(context);

    Finder finder(collector_);
    for (const auto add : {match_calls, match_constants, match_constructions, match_imports,
                           match_launches, match_members, match_operators, match_types}) {
      add(finder);
    }
    finder.run(context);
    recall_imported_types(matches_.uses);
    mark_implicit_autograd(collector_, own, matches_.uses);
  }

 private:
  static constexpr int kMaxKernelInstances = 16;

  UseCollector collector_;
  Matches& matches_;
  std::map<std::vector<const void*>, int> kernel_instances_;
};

}  // namespace

std::unique_ptr<clang::ASTConsumer> make_matching_consumer(clang::Preprocessor& preprocessor,
                                                           const MatchScope& scope,
                                                           Matches& matches) {
  return std::make_unique<MatchingConsumer>(preprocessor, scope, matches);
}

}  // namespace opferry
