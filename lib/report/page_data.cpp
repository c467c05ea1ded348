#include "lib/report/page_data.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/JSON.h>
#include <unistd.h>

#include <map>

#include "lib/base/codes.h"
#include "lib/base/encoding.h"
#include "lib/report/causes.h"
#include "lib/report/line_diff.h"
#include "opferry/version.h"

namespace opferry {
namespace {

namespace json = llvm::json;

constexpr std::size_t kLargestText = 4 << 20;

/// With no `<` left in it, nothing can end the element or start a comment in it.
std::string element(std::string_view id, llvm::function_ref<void(json::OStream&)> write) {
  std::string plain;
  llvm::raw_string_ostream stream(plain);
  json::OStream out(stream);
  write(out);
  std::string text = fmt::format(R"(<script type="application/json" id="{}">)", id);
  for (const char c : plain) {
    if (c == '<') {
      text += "\\u003c";
    } else {
      text += c;
    }
  }
  return text + "</script>\n";
}

/// As JavaScript counts the characters of what the page will have for these bytes.
std::size_t width_of(std::string_view bytes) {
  std::size_t units = 0;
  for (const unsigned char c : as_utf8(bytes)) {
    if (c >= 0xF0) ++units;  // Four bytes make two units.
    if ((c & 0xC0U) != 0x80) ++units;
  }
  return units;
}

std::string without_line_break(llvm::StringRef line) { return as_utf8(line.rtrim("\r\n")); }

void write_text(json::OStream& out, std::string_view before, std::string_view after) {
  json::Array lines;
  json::Array changes;
  const std::vector<DiffLine> diff = diff_lines(before, after);
  for (auto line = diff.begin(); line != diff.end();) {
    const std::size_t start = lines.size();
    json::Array added;
    for (; line != diff.end() && line->sign != ' '; ++line)
      (line->sign == '-' ? lines : added).push_back(without_line_break(line->text));
    if (lines.size() > start || !added.empty())
      changes.push_back(json::Array{start, lines.size() - start, std::move(added)});
    if (line != diff.end()) lines.push_back(without_line_break((line++)->text));
  }
  out.value(json::Object{{"lines", std::move(lines)}, {"changes", std::move(changes)}});
}

struct PageFile {
  std::size_t index = 0;
  bool has_findings = false;
  const Module* module = nullptr;
  const FileChange* change = nullptr;
  std::optional<std::string> text;  ///< Of the input, if the page has it.
};

class PageData {
 public:
  PageData(const Conversion& conversion, const Plan& plan) : conversion_(conversion), plan_(plan) {
    for (const Finding& finding : conversion.findings) files_[finding.file].has_findings = true;
    for (const Module& module : plan.modules) files_[module.file].module = &module;
    for (const FileChange& change : conversion.changes) {
      if (const auto file = files_.find(change.path); file != files_.end())
        file->second.change = &change;
    }
    std::size_t count = 0;
    for (auto& [path, file] : files_) {
      file.index = count++;
      if (file.has_findings) file.text = text_of(path, file.change);
    }
  }

  std::string write(std::string_view target) && {
    std::string html = element("project", [&](json::OStream& out) {
      out.object([&] {
        write_facts(out, target);
        out.attributeArray("files", [&] { write_files(out); });
        out.attributeArray("causes", [&] { write_causes(out); });
        out.attributeArray("findings", [&] { write_findings(out); });
        out.attribute("texts", std::move(texts_));
      });
    });
    for (const PageFile& file : llvm::make_second_range(files_)) {
      if (!file.text) continue;
      html += element(fmt::format("text-{}", file.index), [&](json::OStream& out) {
        write_text(out, *file.text, file.change != nullptr ? file.change->after : *file.text);
      });
    }
    return html;
  }

 private:
  std::optional<std::string> text_of(const std::string& path, const FileChange* change) const {
    const fs::path file = conversion_.root / path;
    const bool can_read = change == nullptr && is_file(file) && access(file.c_str(), R_OK) == 0 &&
                          fs::file_size(file) <= kLargestText;
    if (change == nullptr && !can_read) return std::nullopt;
    std::string text = can_read ? read_file(file) : change->before.value_or("");
    if (text.size() > kLargestText || text.find('\0') != std::string::npos) return std::nullopt;
    return text;
  }

  void write_facts(json::OStream& out, std::string_view target) const {
    out.attribute("name", as_utf8(conversion_.root.filename().native()));
    out.attribute("version", as_utf8(version()));
    out.attribute("target", as_utf8(target));
    out.attribute("notes", json::Array(llvm::map_range(conversion_.notes, as_utf8)));
    out.attribute("suppressed", conversion_.suppressed);
    out.attributeArray("effects", [&] {
      for (int effect = 0; effect <= static_cast<int>(Effect::kNone); ++effect)
        out.value(as_utf8(title_of(static_cast<Effect>(effect))));
    });
  }

  void write_files(json::OStream& out) const {
    const LibraryExtent library(conversion_);
    for (const auto& [path, file] : files_) {
      json::Object fields{{"path", as_utf8(path)},
                          {"isLibrary", library.holds(path)},
                          {"hasText", file.text.has_value()}};
      if (const Module* module = file.module) {
        fields["isModule"] = true;
        fields["isStopped"] = module->is_stopped;
        fields["causes"] = module->causes;
        if (!module->through.empty()) fields["through"] = files_.at(module->through).index;
      }
      out.value(std::move(fields));
    }
  }

  void write_causes(json::OStream& out) const {
    for (const Cause& cause : plan_.causes) {
      out.value(json::Object{{"message", as_utf8(cause.message)}, {"hint", as_utf8(cause.hint)}});
    }
  }

  /// Each is a list of numbers, in which a text is its index in `texts_`.
  void write_findings(json::OStream& out) {
    std::vector<std::int64_t> causes(conversion_.findings.size(), -1);
    for (const auto& [index, cause] : llvm::enumerate(plan_.causes)) {
      for (const std::size_t each : llvm::concat<const std::size_t>(cause.in_library, cause.beside))
        causes[each] = static_cast<std::int64_t>(index);
    }
    for (const auto& [finding, effect, cause] :
         llvm::zip_equal(conversion_.findings, plan_.effects, causes)) {
      const PageFile& file = files_.at(finding.file);
      const auto [start, end] = columns_of(finding);
      // The line of a conflict is the port's, whose text is not here.
      const bool is_in_port = finding.code == codes::kMergeConflict;
      const std::string message =
          is_in_port ? fmt::format("at line {} of the port: {}", finding.line, finding.message)
                     : finding.message;
      out.value(json::Array{file.index, is_in_port ? 0 : finding.line, start, end,
                            static_cast<int>(effect), cause, number_of(finding.api),
                            number_of(finding.code), number_of(message), number_of(finding.hint)});
    }
  }

  static std::pair<std::size_t, std::size_t> columns_of(const Finding& finding) {
    const llvm::StringRef line = finding.excerpt;
    const std::size_t start = width_of(line.take_front(finding.column - 1));
    return {start, start + width_of(line.substr(finding.column - 1, finding.length))};
  }

  std::size_t number_of(const std::string& text) {
    const auto [entry, is_new] = numbers_.try_emplace(text, texts_.size());
    if (is_new) texts_.push_back(as_utf8(text));
    return entry->second;
  }

  const Conversion& conversion_;
  const Plan& plan_;
  std::map<std::string, PageFile> files_;
  json::Array texts_;
  llvm::StringMap<std::size_t> numbers_;
};

}  // namespace

std::string page_data(const Conversion& conversion, const Plan& plan, std::string_view target) {
  return PageData(conversion, plan).write(target);
}

}  // namespace opferry
