#pragma once

// Users write rule files too, so every mistake in one gets a message with its line.

#include <string>
#include <vector>

#include "lib/base/yaml.h"
#include "lib/rules/rule.h"

namespace opferry {

/// Reads a rule table. Throws Error with `file_name`, the line and the key of the first mistake.
std::vector<Rule> parse_rule_file(const std::string& file_name, const std::string& text,
                                  YamlSource source = YamlSource::kUser);

}  // namespace opferry
