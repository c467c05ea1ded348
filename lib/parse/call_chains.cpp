// Clang finds where `a.f().g().h()` begins by walking down to `a`, and asks that many times for
// each link, so a chain costs the square of its length. Clang is linked statically, and the
// linker's
// --wrap (see CMakeLists.txt) sends the question here, where the answers are kept.

#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/DenseMap.h>

namespace opferry {

clang::SourceLocation walk_to_begin(const clang::MemberExpr* access) asm(
    "__real__ZNK5clang10MemberExpr11getBeginLocEv");
clang::SourceLocation remembered_begin(const clang::MemberExpr* access) asm(
    "__wrap__ZNK5clang10MemberExpr11getBeginLocEv");

clang::SourceLocation remembered_begin(const clang::MemberExpr* access) {
  // A worker never frees a tree, so no address is used twice. Only the base of a node may change.
  using Link = std::pair<const clang::MemberExpr*, const clang::Expr*>;
  thread_local llvm::DenseMap<Link, clang::SourceLocation> begins;
  if (llvm::isa<clang::DeclRefExpr, clang::CXXThisExpr>(access->getBase()))
    return walk_to_begin(access);
  const Link link = {access, access->getBase()};
  if (const auto known = begins.find(link); known != begins.end()) return known->second;
  const clang::SourceLocation begin = walk_to_begin(access);
  begins.try_emplace(link, begin);
  return begin;
}

}  // namespace opferry
