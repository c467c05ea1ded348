#include "matchers/matchers.h"

#include <clang/AST/ASTConsumer.h>

#include "matchers/finder.h"
#include "matchers/macros.h"

namespace opferry {
namespace {

class MatchingConsumer : public clang::ASTConsumer {
 public:
  MatchingConsumer(clang::Preprocessor& preprocessor, const MatchScope& scope, Matches& matches)
      : collector_(preprocessor, scope, matches) {
    match_macros(preprocessor, collector_);
  }

  bool shouldSkipFunctionBody(clang::Decl* function) override {
    return collector_.owner(function->getLocation()) != Owner::kProject;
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
  }

 private:
  Collector collector_;
};

}  // namespace

std::unique_ptr<clang::ASTConsumer> make_matching_consumer(clang::Preprocessor& preprocessor,
                                                           const MatchScope& scope,
                                                           Matches& matches) {
  return std::make_unique<MatchingConsumer>(preprocessor, scope, matches);
}

}  // namespace opferry
