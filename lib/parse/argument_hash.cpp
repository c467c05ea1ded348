// A precompiled header files each instance of a template under a hash of its arguments, and Clang
// loads all that share one. Its own hash stops at a class's name, so that `is_same<vector<A>, B>`
// brings in the instances for every other vector. The linker's --wrap (see CMakeLists.txt) puts
// this one in its place. After a change here, count up the revision in kSharedHeader.

#include <clang/AST/DeclTemplate.h>
#include <llvm/Support/DJB.h>

namespace opferry {
namespace {

/// Equal arguments get the same value in every process.
class Hasher {
 public:
  void add(llvm::ArrayRef<clang::TemplateArgument> arguments) {
    for (const clang::TemplateArgument& argument : arguments) {
      if (--parts_left_ < 0) return;
      mix(argument.getKind());
      if (argument.getKind() == clang::TemplateArgument::Type) {
        add(argument.getAsType());
      } else if (argument.getKind() == clang::TemplateArgument::Pack) {
        add(argument.pack_elements());
      } else if (argument.getKind() == clang::TemplateArgument::Integral) {
        mix(argument.getAsIntegral().getLimitedValue());
      }
    }
  }

  unsigned value() const { return value_; }

 private:
  void add(clang::QualType written) {
    const clang::QualType type = written.getCanonicalType();
    mix(type->getTypeClass());
    mix(type.getLocalFastQualifiers());
    if (const auto* builtin = llvm::dyn_cast<clang::BuiltinType>(type)) {
      mix(builtin->getKind());
    } else if (const auto* tag = llvm::dyn_cast<clang::TagType>(type)) {
      const clang::TagDecl* declaration = tag->getDecl();
      if (declaration->getIdentifier() != nullptr)
        value_ = llvm::djbHash(declaration->getName(), value_);
      if (const auto* instance =
              llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(declaration)) {
        add(instance->getTemplateArgs().asArray());
      }
    } else if (llvm::isa<clang::PointerType, clang::ReferenceType>(type)) {
      add(type->getPointeeType());
    }
  }

  void mix(std::uint64_t part) { value_ = (value_ * kPrime) ^ static_cast<unsigned>(part); }

  static constexpr unsigned kPrime = 16777619;
  unsigned value_ = 1;
  int parts_left_ = 64;  ///< A type's parts may repeat, to any power of two.
};

}  // namespace

unsigned hash_of_arguments(llvm::ArrayRef<clang::TemplateArgument> arguments) asm(
    "__wrap__ZN5clang13serialization30StableHashForTemplateArgumentsEN4llvm8ArrayRefINS_"
    "16TemplateArgumentEEE");

unsigned hash_of_arguments(llvm::ArrayRef<clang::TemplateArgument> arguments) {
  Hasher hasher;
  hasher.add(arguments);
  return hasher.value() >> 1U;  // Clang's tables keep the two largest values for themselves.
}

}  // namespace opferry
