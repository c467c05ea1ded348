#include "lib/python/messages.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Base64.h>

#include "lib/base/encoding.h"

namespace opferry {
namespace {

namespace json = llvm::json;

constexpr std::size_t kLongestExcerpt = 1000;

/// A finding is a list, in the order of python/opferry/text/findings.py.
json::Value as_list(const Finding& finding) {
  return json::Array{finding.file,
                     finding.line,
                     finding.column,
                     as_utf8(finding.api),
                     std::string(to_string(finding.status)),
                     finding.code,
                     as_utf8(finding.message),
                     as_utf8(finding.hint),
                     as_utf8(finding.rule),
                     finding.offset,
                     finding.length,
                     as_utf8(finding.replacement)};
}

Status status_named(std::string_view name) {
  for (const Status status : {Status::kConverted, Status::kCaveat, Status::kUnsupported}) {
    if (to_string(status) == name) return status;
  }
  return Status::kUnanalysed;
}

Finding read_finding(const json::Array& list) {
  const json::Value* next = list.data();
  const auto text = [&] { return (next++)->getAsString().value_or("").str(); };
  const auto number = [&] { return static_cast<unsigned>((next++)->getAsInteger().value_or(0)); };
  return {.file = text(),
          .line = number(),
          .column = number(),
          .api = text(),
          .status = status_named(text()),
          .code = text(),
          .message = text(),
          .hint = text(),
          .rule = text(),
          .offset = number(),
          .length = number(),
          .replacement = text()};
}

/// Not of a notebook that is all on one line, nor of UTF-16.
std::string excerpt_of(const Finding& finding, llvm::StringRef text) {
  const llvm::StringRef rest =
      text.substr(finding.offset - (finding.column - 1), kLongestExcerpt + 1);
  const llvm::StringRef line = rest.substr(0, rest.find_first_of("\r\n"));
  return line.size() > kLongestExcerpt || line.contains('\0') ? "" : line.str();
}

std::vector<std::string> read_texts(const json::Array& list) {
  std::vector<std::string> texts;
  for (const json::Value& text : list) texts.push_back(text.getAsString().value_or("").str());
  return texts;
}

/// A list too, in the order of python/opferry/readiness/traces.py.
ModuleTrace read_trace(const json::Array& list) {
  ModuleTrace trace = {.file = list[0].getAsString().value_or("").str(),
                       .imports = read_texts(*list[1].getAsArray()),
                       .imports_torch = list[3].getAsBoolean().value_or(false)};
  for (const json::Value& offset : *list[2].getAsArray())
    trace.obstacles.push_back(offset.getAsInteger().value_or(0));
  return trace;
}

}  // namespace

json::Object to_json(const InlineResults& results) {
  json::Object all;
  for (const auto& [path, result] : results) {
    json::Object texts;
    for (const auto& [name, text] : result.changed) texts[name] = as_utf8(text);
    all[path] = json::Object{{"texts", std::move(texts)},
                             {"findings", json::Array(llvm::map_range(result.findings, as_list))}};
  }
  return all;
}

InlineSources read_inline_sources(const json::Object& answer) {
  InlineSources sources;
  for (const auto& [path, files] : answer) {
    for (const auto& [name, text] : *files.getAsObject())
      sources[path.str()].emplace(name.str(), text.getAsString().value_or("").str());
  }
  return sources;
}

PythonConversion read_conversion(
    const json::Object& answer,
    llvm::function_ref<std::optional<std::string>(const std::string&)> text_of) {
  PythonConversion result = {
      .runtime_files = read_texts(*answer.getArray("runtime")),
      .notes = read_texts(*answer.getArray("notes")),
      .suppressed = static_cast<unsigned>(answer.getInteger("suppressed").value_or(0))};
  for (const auto& [path, encoded] : *answer.getObject("files")) {
    std::vector<char> bytes;
    llvm::cantFail(llvm::decodeBase64(encoded.getAsString().value_or(""), bytes));
    result.changes.push_back({path.str(), text_of(path.str()), {bytes.begin(), bytes.end()}});
  }
  std::ranges::sort(result.changes, {}, &FileChange::path);
  for (const json::Value& list : *answer.getArray("modules"))
    result.modules.push_back(read_trace(*list.getAsArray()));
  std::string file;
  std::string text;
  for (const json::Value& list : *answer.getArray("findings")) {
    Finding& finding = result.findings.emplace_back(read_finding(*list.getAsArray()));
    if (std::exchange(file, finding.file) != finding.file) text = text_of(file).value_or("");
    finding.excerpt = excerpt_of(finding, text);
  }
  return result;
}

}  // namespace opferry
