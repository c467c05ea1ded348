#include "matchers/macros.h"

#include <clang/Lex/MacroInfo.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/Preprocessor.h>

namespace opferry {
namespace {

using clang::MacroDefinition;
using clang::SourceLocation;
using clang::Token;

class MacroCallbacks : public clang::PPCallbacks {
 public:
  explicit MacroCallbacks(UseCollector& collector) : collector_(collector) {}

  void MacroExpands(const Token& name, const MacroDefinition& macro, clang::SourceRange,
                    const clang::MacroArgs*) override {
    collect(name, macro);
  }
  void Defined(const Token& name, const MacroDefinition& macro, clang::SourceRange) override {
    collect(name, macro);
  }
  void Ifdef(SourceLocation, const Token& name, const MacroDefinition& macro) override {
    collect(name, macro);
  }
  void Ifndef(SourceLocation, const Token& name, const MacroDefinition& macro) override {
    collect(name, macro);
  }

 private:
  void collect(const Token& name, const MacroDefinition& macro) {
    const clang::MacroInfo* definition = macro.getMacroInfo();
    if (definition == nullptr) return;
    if (collector_.owner(definition->getDefinitionLoc()) != Owner::kTorch) return;
    std::optional<UseDraft> draft = collector_.draft(UseKind::kMacro, name.getLocation());
    if (!draft) return;
    draft->use.names = {name.getIdentifierInfo()->getName().str()};
    draft->use.extent = draft->locate_name(name.getLocation());
    collector_.add(std::move(*draft));
  }

  UseCollector& collector_;
};

}  // namespace

void match_macros(clang::Preprocessor& preprocessor, UseCollector& collector) {
  preprocessor.addPPCallbacks(std::make_unique<MacroCallbacks>(collector));
}

}  // namespace opferry
