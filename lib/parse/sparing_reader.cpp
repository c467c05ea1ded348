#include "lib/parse/sparing_reader.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/MultiplexExternalSemaSource.h>
#include <clang/Serialization/ASTReader.h>

namespace opferry {
namespace {

class SparingReader : public clang::MultiplexExternalSemaSource {
 public:
  explicit SparingReader(llvm::IntrusiveRefCntPtr<clang::ASTReader> reader)
      : MultiplexExternalSemaSource(std::move(reader),
                                    llvm::makeIntrusiveRefCnt<clang::ExternalSemaSource>()) {}

  /// Declarations are completed only once their source has a generation.
  void start(clang::ASTContext& context) { incrementGeneration(context); }

  /// For a partial specialization, Clang would load every instance of its template, in case some
  /// module repeats it. All partial ones are loaded together anyway, whenever one is to be chosen.
  void CompleteRedeclChain(const clang::Decl* declaration) override {
    if (!llvm::isa<clang::ClassTemplatePartialSpecializationDecl,
                   clang::VarTemplatePartialSpecializationDecl>(declaration)) {
      MultiplexExternalSemaSource::CompleteRedeclChain(declaration);
    }
  }
};

}  // namespace

void load_sparingly(clang::CompilerInstance& compiler) {
  if (!compiler.getASTReader()) return;
  const auto reader = llvm::makeIntrusiveRefCnt<SparingReader>(compiler.getASTReader());
  compiler.getASTContext().setExternalSource(reader);
  reader->start(compiler.getASTContext());
}

}  // namespace opferry
