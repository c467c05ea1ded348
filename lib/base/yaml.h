#pragma once

// yaml-cpp's errors name neither the key nor what was expected. These do.

#include <yaml-cpp/yaml.h>

#include <string>
#include <string_view>
#include <vector>

namespace opferry {

/// A key and its value, which knows where it stands and so how to complain. All throw Error.
struct YamlEntry {
  const std::string* file_name;
  YAML::Mark mark;
  std::string key;
  YAML::Node value;

  [[noreturn]] void fail(const std::string& problem) const;

  std::string text() const;
  std::string nonempty_text() const;
  bool flag() const;
  std::vector<YamlEntry> items() const;
  std::vector<std::string> texts() const;
  /// One name or several.
  std::vector<std::string> names() const;
  std::vector<YamlEntry> members() const;
  void expect_version(std::string_view version) const;
};

/// Our own files hold one document and no mistake, so they are read in one pass and not in two.
enum class YamlSource : bool { kUser, kShipped };

/// The documents in `text`, each under `key`; one null document if there is none. Throws Error.
std::vector<YamlEntry> parse_yaml(const std::string& file_name, const std::string& text,
                                  const std::string& key, YamlSource source = YamlSource::kUser);

}  // namespace opferry
