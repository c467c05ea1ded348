#pragma once

// A third of a parse loads declarations from the precompiled header, and an edit needs nearly the
// same ones as the edit before. Clang loads them on demand, so loading them early changes nothing.

#include <clang/Serialization/ASTDeserializationListener.h>

#include <cstdint>
#include <vector>

namespace opferry {

/// Parts of a precompiled header, by their numbers in it.
struct LoadedParts {
  std::vector<std::uint64_t> identifiers;
  std::vector<std::uint64_t> declarations;
  std::vector<std::uint64_t> types;
};

/// Notes what a reader loads.
class LoadRecorder : public clang::ASTDeserializationListener {
 public:
  void IdentifierRead(clang::serialization::IdentifierID id, clang::IdentifierInfo*) override;
  void DeclRead(clang::GlobalDeclID id, const clang::Decl*) override;
  void TypeRead(clang::serialization::TypeIdx index, clang::QualType) override;

  const LoadedParts& parts() const { return parts_; }

 private:
  LoadedParts parts_;
};

/// `reader` must have the same header open as the one that `parts` were recorded from.
void load_early(clang::ASTReader& reader, const LoadedParts& parts);

}  // namespace opferry
