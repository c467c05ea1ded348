#include "lib/parse/loaded_parts.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Serialization/ASTReader.h>

namespace opferry {

void LoadRecorder::IdentifierRead(clang::serialization::IdentifierID id, clang::IdentifierInfo*) {
  parts_.identifiers.push_back(id);
}

void LoadRecorder::DeclRead(clang::GlobalDeclID id, const clang::Decl*) {
  parts_.declarations.push_back(id.getRawValue());
}

void LoadRecorder::TypeRead(clang::serialization::TypeIdx index, clang::QualType) {
  parts_.types.push_back(index.asTypeID(0));
}

void load_early(clang::ASTReader& reader, const LoadedParts& parts) {
  // The reader offers some declarations to a consumer, and the matchers' has no use for them.
  static clang::ASTConsumer nobody;
  reader.StartTranslationUnit(&nobody);
  for (const std::uint64_t id : parts.identifiers) reader.DecodeIdentifierInfo(id);
  for (const std::uint64_t id : parts.declarations) reader.GetDecl(clang::GlobalDeclID(id));
  for (const std::uint64_t id : parts.types) reader.GetType(id);
}

}  // namespace opferry
