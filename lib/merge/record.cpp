#include "lib/merge/record.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Compression.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/Error.h>

#include <array>
#include <set>

#include "opferry/error.h"

namespace opferry {
namespace {

namespace zlib = llvm::compression::zlib;

constexpr llvm::StringLiteral kHeading = "opferry record ";
constexpr unsigned kFormatVersion = 1;
constexpr llvm::StringLiteral kEnding = "end";
constexpr std::array<llvm::StringLiteral, 3> kKindNames = {"file", "executable", "link"};

constexpr std::size_t kSizeBytes = 8;
constexpr std::uint64_t kLargestText = 1 << 30;

/// These keep the project's own patterns, filters and line endings away from the record.
constexpr std::array<std::pair<const char*, const char*>, 2> kGitFiles = {{
    {".gitignore", "# Commit this folder: opferry merges from it.\n!*\n.opferry-*.tmp\n"},
    {".gitattributes",
     "* -text -filter -ident -working-tree-encoding\nbase/* binary linguist-generated\n"},
}};

fs::path texts_folder() { return fs::path(kRecordFolder) / "base"; }

std::string escaped(const fs::path& path) {
  std::string text;
  for (const char c : path.native()) {
    const auto byte = static_cast<unsigned char>(c);
    text += byte <= ' ' || c == '%' ? fmt::format("%{:02X}", byte) : std::string(1, c);
  }
  return text;
}

std::optional<fs::path> read_path(llvm::StringRef text) {
  std::string name;
  while (!text.empty()) {
    const bool is_escape = text.consume_front("%");
    auto byte = static_cast<unsigned char>(text.empty() ? 0 : text.front());
    if (is_escape && (text.size() < 2 || text.take_front(2).getAsInteger(16, byte)))
      return std::nullopt;
    name += static_cast<char>(byte);
    text = text.drop_front(is_escape ? 2 : 1);
  }
  const fs::path path = name;
  return is_safe_path(path) && !is_within(path, kRecordFolder) ? std::optional(path) : std::nullopt;
}

bool read_entry(llvm::StringRef line, Record& record) {
  llvm::SmallVector<llvm::StringRef> fields;
  line.split(fields, ' ');
  if ((fields.size() != 3 && fields.size() != 4) || !is_digest(fields[0])) return false;
  llvm::StringRef traits = fields[1];
  RecordEntry entry = {.digest = fields[0].str()};
  entry.is_gone = traits.consume_back(",gone");
  entry.has_text = traits.consume_back(",text");
  const auto* kind = llvm::find(kKindNames, traits);
  const std::optional<fs::path> path = read_path(fields[2]);
  const std::optional<fs::path> moved_to = fields.size() == 4 ? read_path(fields[3]) : fs::path();
  if (kind == kKindNames.end() || !path || !moved_to) return false;
  entry.kind = static_cast<Version::Kind>(kind - kKindNames.begin());
  entry.moved_to = *moved_to;
  return record.entries.emplace(*path, std::move(entry)).second;
}

[[noreturn]] void refuse(const fs::path& file, std::string_view problem) {
  throw Error(fmt::format(
      "the port's record '{}' {}. Restore it from version control; or delete it, and each file "
      "that differs from the new conversion is saved and replaced",
      file.string(), problem));
}

/// The size comes first. Its zeros also tell Git and formatters that this is no text.
std::string packed(std::string_view text) {
  llvm::SmallVector<std::uint8_t> compressed;
  zlib::compress(llvm::arrayRefFromStringRef(text), compressed);
  std::string bytes(kSizeBytes, '\0');
  llvm::support::endian::write64le(bytes.data(), text.size());
  return bytes.append(llvm::toStringRef(compressed));
}

std::optional<std::string> unpacked(llvm::StringRef bytes) {
  if (bytes.size() < kSizeBytes) return std::nullopt;
  const std::uint64_t size = llvm::support::endian::read64le(bytes.data());
  llvm::SmallVector<std::uint8_t> text;
  if (size > kLargestText ||
      llvm::errorToBool(zlib::decompress(llvm::arrayRefFromStringRef(bytes.drop_front(kSizeBytes)),
                                         text, size))) {
    return std::nullopt;
  }
  return llvm::toStringRef(text).str();
}

Step step_to_put(const fs::path& port, const fs::path& path, std::string bytes) {
  return {
      .updates = {Version::of_bytes(std::move(bytes), {}).put_at(path, version_at(port, path))}};
}

}  // namespace

std::optional<Record> Record::read(const fs::path& port) {
  if (const auto obstacle = non_folder_above(port, texts_folder() / "any")) {
    throw Error(fmt::format("'{}' must be a folder, for the port's record; move it away",
                            (port / *obstacle).string()));
  }
  const fs::path file = port / kRecordFile;
  if (fingerprint(port, kRecordFile).empty()) return std::nullopt;
  const std::optional<Version> version = Version::read(file);
  if (!version || !version->is_text()) refuse(file, "is damaged: it is not a text file");
  return parse(*version->bytes, file);
}

Record Record::parse(std::string_view text, const fs::path& file) {
  llvm::SmallVector<llvm::StringRef> lines;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    if (!line.trim().empty()) lines.push_back(line.rtrim());
  }
  if (llvm::any_of(lines, [](llvm::StringRef line) { return line.starts_with("<<<<<<<"); }))
    refuse(file, "holds a conflict from a merge of two branches, of which it needs one whole side");
  llvm::StringRef heading = lines.empty() ? "" : lines.front();
  heading.consume_front("\xEF\xBB\xBF");
  unsigned version = 0;
  if (!heading.consume_front(kHeading) || heading.getAsInteger(10, version) || version == 0)
    refuse(file, "is damaged at line 1");
  if (version > kFormatVersion) {
    throw Error(fmt::format(
        "the port's record '{}' has version {}, and this opferry reads up to {}; upgrade opferry",
        file.string(), version, kFormatVersion));
  }
  if (lines.back() != kEnding) refuse(file, "is damaged: its end is missing");
  Record record;
  for (std::size_t i = 1; i + 1 < lines.size(); ++i) {
    if (!read_entry(lines[i], record)) refuse(file, fmt::format("is damaged at line {}", i + 1));
  }
  return record;
}

std::string Record::text() const {
  std::string text = fmt::format("{}{}\n", kHeading.str(), kFormatVersion);
  for (const auto& [path, entry] : entries) {
    text += fmt::format("{} {}{}{} {}{}\n", entry.digest,
                        kKindNames.at(static_cast<std::size_t>(entry.kind)).str(),
                        entry.has_text ? ",text" : "", entry.is_gone ? ",gone" : "", escaped(path),
                        entry.moved_to.empty() ? "" : ' ' + escaped(entry.moved_to));
  }
  return text + kEnding.str() + '\n';
}

std::optional<std::string> Record::text_of(const fs::path& port, const fs::path& path) const {
  const auto entry = entries.find(path);
  return entry == entries.end() ? std::nullopt : recorded_version(port, entry->second).bytes;
}

Version recorded_version(const fs::path& port, const RecordEntry& entry) {
  Version version = {.kind = entry.kind, .digest = entry.digest};
  if (!entry.has_text) return version;
  const std::optional<Version> stored = Version::read(port / texts_folder() / entry.digest);
  if (stored && stored->bytes) version.bytes = unpacked(*stored->bytes);
  if (version.bytes && digest_of(*version.bytes) != entry.digest) version.bytes.reset();
  return version;
}

std::vector<Step> steps_to_store_texts(const fs::path& port, const Record& record,
                                       const Tree& conversion) {
  std::vector<Step> steps;
  for (const auto& [name, text] : kGitFiles) {
    const fs::path path = fs::path(kRecordFolder) / name;
    if (fingerprint(port, path).empty()) steps.push_back(step_to_put(port, path, text));
  }
  std::set<std::string> seen;
  for (const auto& [path, entry] : record.entries) {
    const auto file = conversion.find(path);
    if (entry.has_text && file != conversion.end() && file->second.digest == entry.digest &&
        seen.insert(entry.digest).second && !recorded_version(port, entry).bytes) {
      steps.push_back(
          step_to_put(port, texts_folder() / entry.digest, packed(*file->second.bytes)));
    }
  }
  return steps;
}

Step step_to_write(const fs::path& port, const Record& record) {
  Step step = step_to_put(port, kRecordFile, record.text());
  std::set<std::string> named;
  for (const RecordEntry& entry : llvm::make_second_range(record.entries))
    named.insert(entry.digest);
  std::error_code missing;
  for (const fs::directory_entry& file : fs::directory_iterator(port / texts_folder(), missing)) {
    const std::string name = file.path().filename();
    if (!is_digest(name) || named.contains(name)) continue;
    if (const std::optional<Version> stale = Version::read(file))
      step.updates.push_back(stale->remove_from(texts_folder() / name));
  }
  const FileUpdate& write = step.updates.front();
  if (step.updates.size() == 1 && write.before == write.after) step.updates.clear();
  return step;
}

std::string amend_record(std::string_view previous, std::string_view next,
                         std::span<const fs::path> entries) {
  const Record old = previous.empty() ? Record() : Record::parse(previous, kRecordFile);
  Record record = Record::parse(next, kRecordFile);
  for (const fs::path& path : entries) {
    record.entries.erase(path);
    if (const auto entry = old.entries.find(path); entry != old.entries.end())
      record.entries.insert(*entry);
  }
  return record.text();
}

}  // namespace opferry
