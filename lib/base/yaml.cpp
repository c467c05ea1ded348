#include "lib/base/yaml.h"

#include <fmt/format.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "opferry/error.h"

namespace opferry {
namespace {

/// At a token that can start nothing, such as a comma, yaml-cpp reads empty documents for ever.
class StallDetector : public YAML::EventHandler {
 public:
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(last_start_, mark.pos) == mark.pos)
      throw YAML::ParserException(mark, "nothing can start here; is there a stray comma?");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark&, YAML::anchor_t) override {}
  void OnAlias(const YAML::Mark&, YAML::anchor_t) override {}
  void OnScalar(const YAML::Mark&, const std::string&, YAML::anchor_t,
                const std::string&) override {}
  void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t,
                       YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark&, const std::string&, YAML::anchor_t,
                  YAML::EmitterStyle::value) override {}
  void OnMapEnd() override {}

 private:
  int last_start_ = -1;
};

std::vector<YAML::Node> load_documents(const std::string& text, YamlSource source) {
  if (source == YamlSource::kShipped) return {YAML::Load(text)};
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  for (StallDetector detector; parser.HandleNextDocument(detector);) {
  }
  return YAML::LoadAll(text);
}

}  // namespace

void YamlEntry::fail(const std::string& problem) const {
  throw Error(fmt::format("{}:{}:{}: {}{}", *file_name, std::max(mark.line, 0) + 1,
                          std::max(mark.column, 0) + 1,
                          key.empty() ? "" : fmt::format("key '{}': ", key), problem));
}

std::string YamlEntry::text() const {
  if (!value.IsScalar()) fail("expected text; quote it if it holds ': ' or starts with a symbol");
  return value.Scalar();
}

std::string YamlEntry::nonempty_text() const {
  std::string result = text();
  if (result.empty()) fail("must not be empty");
  return result;
}

bool YamlEntry::flag() const {
  bool result = false;
  if (!YAML::convert<bool>::decode(value, result)) fail("expected true or false");
  return result;
}

std::vector<YamlEntry> YamlEntry::items() const {
  if (!value.IsSequence()) fail("expected a list");
  std::vector<YamlEntry> result;
  for (const YAML::Node& item : value) result.push_back({file_name, item.Mark(), key, item});
  return result;
}

std::vector<std::string> YamlEntry::texts() const {
  std::vector<std::string> result;
  for (const YamlEntry& item : items()) result.push_back(item.text());
  return result;
}

std::vector<std::string> YamlEntry::names() const {
  std::vector<std::string> result = value.IsSequence() ? texts() : std::vector{text()};
  if (result.empty() || std::ranges::count(result, "") > 0) fail("must not be empty");
  return result;
}

std::vector<YamlEntry> YamlEntry::members() const {
  if (!value.IsMap()) fail("expected keys with values");
  std::vector<YamlEntry> result;
  std::set<std::string> seen;
  for (const auto& member : value) {
    result.push_back({file_name, member.first.Mark(), member.first.Scalar(), member.second});
    if (!seen.insert(result.back().key).second) result.back().fail("is given twice");
  }
  return result;
}

void YamlEntry::expect_version(std::string_view version) const {
  if (text() != version)
    fail(fmt::format("this release reads version {}, not {}", version, text()));
}

std::vector<YamlEntry> parse_yaml(const std::string& file_name, const std::string& text,
                                  const std::string& key, YamlSource source) {
  std::vector<YamlEntry> documents;
  try {
    for (const YAML::Node& document : load_documents(text, source)) {
      if (!document.IsNull()) documents.push_back({&file_name, document.Mark(), key, document});
    }
  } catch (const YAML::DeepRecursion& error) {
    YamlEntry{&file_name, error.mark}.fail("lists and keys are nested too deeply");
  } catch (const YAML::Exception& error) {
    throw Error(fmt::format("{}:{}:{}: not valid YAML: {}", file_name, error.mark.line + 1,
                            error.mark.column + 1, error.msg));
  }
  if (documents.empty()) documents.push_back({&file_name, {}, key, {}});
  return documents;
}

}  // namespace opferry
