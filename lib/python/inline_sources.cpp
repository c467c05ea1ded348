#include "lib/python/inline_sources.h"

#include "lib/base/encoding.h"
#include "lib/base/files.h"

namespace opferry {

namespace json = llvm::json;

std::optional<InlineConversion> convert_inline_sources(const json::Object& response,
                                                       const Options& options) {
  const json::Object* files = response.getObject("inline");
  if (files == nullptr || files->empty()) return std::nullopt;
  const TemporaryFolder folder;
  for (const auto& [name, text] : *files)
    write_file(folder.path() / name.str(), text.getAsString().value_or("").str());
  Options own = options;
  own.inputs = {folder.path()};
  own.root = folder.path();
  own.buffers = {};
  own.excludes = {};
  own.compile_database.clear();
  own.on_progress = nullptr;
  const Conversion conversion = convert(own);

  InlineConversion result;
  json::Object texts;
  for (const FileChange& change : conversion.changes) {
    if (*change.path.begin() == kRuntimeFolder) {
      result.runtime_files.push_back(change.path.lexically_relative(kRuntimeFolder));
    } else {
      texts[change.path.string()] = as_utf8(change.after);
    }
  }
  json::Array findings;
  for (const Finding& finding : conversion.findings) {
    findings.push_back(json::Object{{"file", finding.file},
                                    {"line", finding.line},
                                    {"column", finding.column},
                                    {"api", as_utf8(finding.api)},
                                    {"status", std::string(to_string(finding.status))},
                                    {"code", finding.code},
                                    {"message", as_utf8(finding.message)},
                                    {"hint", as_utf8(finding.hint)}});
  }
  result.answer = json::Object{{"files", std::move(texts)}, {"findings", std::move(findings)}};
  return result;
}

}  // namespace opferry
