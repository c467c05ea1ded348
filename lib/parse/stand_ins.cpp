#include "lib/parse/stand_ins.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace opferry {
namespace {

/// Lets the runtime's class `name`, if `header` defines it, convert to and from PyTorch's
/// `counterpart`.
void add_conversions(std::string& header, const std::string& name, const std::string& counterpart) {
  const std::string opening = fmt::format("\nclass {} {{", name);
  const std::size_t at = header.find(opening);
  if (at == std::string::npos) return;
  header.insert(at + opening.size(),
                fmt::format("public: {0}(const ::{1}&); operator ::{1}() const; private:", name,
                            counterpart));
}

}  // namespace

FileMap torch_stand_ins(FileMap prelude, const Project& project, FileId unit,
                        const RuleTable& rules) {
  std::vector<std::string_view> probed;
  for (const FileId id : project.reachable_from(unit)) {
    if (project[id].is_library) continue;
    for (const Include& include : project[id].directives.includes) {
      if (include.form == Include::Form::kProbe) probed.emplace_back(include.header);
      for (const bool external : {false, true}) {
        const auto rows = rules.candidates(UseKind::kHeader, {include.header}, external);
        if (rows.empty() || !rows.front().rule->to) continue;
        // Another library's header stands for the one that replaces it.
        const std::string successor =
            llvm::StringRef(rows.front().rule->to->literal()).trim("<>").str();
        prelude.emplace(include.header, external && !successor.empty()
                                            ? fmt::format("#include <{}>", successor)
                                            : "");
      }
    }
  }
  // Code that asks whether a header is there must get the true answer.
  std::erase_if(prelude, [&](const auto& file) { return llvm::is_contained(probed, file.first); });
  return prelude;
}

FileMap target_stand_ins(const Target& target, const FileMap& runtime, const Project& project,
                         FileId unit) {
  FileMap headers;
  const auto replace = [&](std::string_view header) {
    if (target.owns(header)) headers.emplace(header, fmt::format("#include <{}>", kTargetStandIn));
  };
  for (const FileId id : project.reachable_from(unit)) {
    for (const Include& include : project[id].directives.includes) replace(include.header);
  }
  for (const auto& [path, bytes] : runtime) {
    for (const llvm::StringRef rest : llvm::drop_begin(llvm::split(bytes, "#include \""))) {
      replace(rest.split('"').first);
    }
    // All of it, so that the project's copy is not read, whatever the include path.
    std::string& header = headers[path] = bytes;
    for (const auto& [name, counterpart] : target.torch_counterparts)
      add_conversions(header, name, counterpart);
  }
  return headers;
}

void read_as_pytorch(FileMap& target_stand_ins) {
  const std::string inclusion = fmt::format("#include <{}>", kTargetStandIn);
  for (auto& [name, text] : target_stand_ins) {
    if (text == inclusion) text.insert(0, "#define OPFERRY_READ_AS_PYTORCH\n");
  }
}

}  // namespace opferry
