#include "lib/target/runtime_files.h"

#include <algorithm>

#include "lib/source/directives.h"

namespace opferry {

RuntimeFiles::RuntimeFiles(const Target& target, const fs::path& data_dir) {
  for (const std::string& layer : target.layers) {
    for (auto& [path, bytes] : shipped_files(data_dir, layer))
      files_.insert_or_assign(path, std::move(bytes));
  }
}

const std::vector<RuntimeFiles::Inclusion>& RuntimeFiles::includes_of(
    const std::string& file) const {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = includes_.try_emplace(file);
  const auto found = files_.find(file);
  if (!is_new || found == files_.end()) return entry->second;
  const Directives directives = scan_directives(SourceText(found->second));
  for (const Include& include : directives.includes) {
    if (include.form != Include::Form::kInclude) continue;
    // A part that is taken if it is there will be there for the code that needs it.
    const bool is_probed = std::ranges::any_of(directives.includes, [&](const Include& other) {
      return other.form == Include::Form::kProbe && !other.angled && other.header == include.header;
    });
    const bool is_conditional = !is_probed && directives.branch_at(include.name.begin) != nullptr;
    entry->second.push_back({include.header, is_conditional});
  }
  return entry->second;
}

std::set<std::string> RuntimeFiles::provided_by(const std::string& header) const {
  std::set<std::string> found = {header};
  for (std::vector<std::string> pending = {header}; !pending.empty();) {
    const std::vector<Inclusion>& includes = includes_of(pending.back());
    pending.pop_back();
    for (const auto& [included, is_conditional] : includes) {
      if (!is_conditional && found.insert(included).second) pending.push_back(included);
    }
  }
  return found;
}

}  // namespace opferry
