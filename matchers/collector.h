#pragma once

// What every matcher has to do with a match, written once.

#include <clang/AST/DeclarationName.h>
#include <clang/AST/Type.h>
#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/DenseMap.h>

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "matchers/effects.h"
#include "matchers/matchers.h"
#include "matchers/spelling.h"

namespace clang {
class Decl;
class NamedDecl;
}  // namespace clang

namespace opferry {

enum class Owner : std::uint8_t { kProject, kTorch, kOther };

/// A use in the making, with the means to locate its parts.
struct UseDraft {
  Use use;
  Spelling spelling;

  /// Sets the qualified name, and returns it if it can be edited.
  std::optional<Span> locate_name(clang::SourceRange tokens);
  void make_external(const clang::NamedDecl& declaration);
};

/// The state that all matchers of one translation unit share.
class UseCollector {
 public:
  UseCollector(const clang::Preprocessor& preprocessor, const MatchScope& scope, Matches& matches);

  const clang::SourceManager& sources() const;
  const clang::LangOptions& language() const;
  const MatchScope& scope() const { return scope_; }

  Owner owner(clang::SourceLocation location);
  /// The project may redeclare PyTorch's names, and PyTorch those of other libraries, so the
  /// owner is the one furthest from the project.
  Owner owner(const clang::Decl& declaration);

  /// Starts a use, if `anchor` is written in one of the project's files.
  std::optional<UseDraft> draft(UseKind kind, clang::SourceLocation anchor);

  /// Starts a use of `found`, the declaration that lookup found at `anchor`, if rules may apply
  /// to it. Otherwise notes the token as foreign.
  std::optional<UseDraft> draft(UseKind kind, clang::SourceLocation anchor,
                                const clang::NamedDecl& found);

  void add(UseDraft draft) { matches_.uses.push_back(std::move(draft.use)); }

  /// Notes that `token` means something other than PyTorch's here.
  void add_foreign(clang::SourceLocation token);
  void add_foreign(ForeignToken token) { matches_.foreign_tokens.insert(token); }

  /// Whether `declaration` is another library's, and a rule names it.
  bool is_wanted_external(UseKind kind, const clang::NamedDecl& declaration);

  /// Whether the token at `location` reads `text`. Clang gives nodes that nobody wrote the
  /// location of some token nearby.
  bool is_spelled(clang::SourceLocation location, llvm::StringRef text) const;

  /// PyTorch's names for what lookup found, if it has any. That can be another library's
  /// declaration: `c10::optional` is `std::optional`.
  std::vector<std::string> torch_names(const clang::NamedDecl& found);

  /// `Class::member` for the class or enum `type` and each of its bases that PyTorch declares.
  std::vector<std::string> member_names(clang::QualType type, const std::string& member);

  /// Learns where `at::Tensor` is declared, once the unit is parsed.
  void find_tensor_class(clang::ASTContext& context);
  std::vector<const clang::NamedDecl*> tensor_members(clang::DeclarationName name) const;

  const Effects& effects_of(const clang::Stmt& expression);

 private:
  struct FileOrigin {
    Owner owner = Owner::kOther;
    FileId id = 0;
  };
  FileOrigin origin(clang::SourceLocation file_location);

  const clang::Preprocessor& preprocessor_;
  const MatchScope& scope_;
  Matches& matches_;
  std::vector<const clang::CXXRecordDecl*> tensor_classes_;  ///< The class, then its base.
  llvm::DenseMap<clang::FileID, FileOrigin> origins_;
  std::unordered_map<const clang::Stmt*, Effects> effects_;
};

/// The name with its namespaces and classes, less template arguments and inline namespaces.
std::string qualified_name(const clang::NamedDecl& declaration);

/// The class, class template or enum that `type` names, through references and aliases.
const clang::NamedDecl* class_of(clang::QualType type);

}  // namespace opferry
