#include "lib/discover/build.h"

#include <llvm/ADT/STLExtras.h>

#include <set>
#include <tuple>

namespace opferry {

Build::Build(DeclaredBuild declared, const fs::path& root, const std::vector<std::string>& given)
    : gaps_(std::move(declared.gaps)), given_(read_flags(given, fs::current_path())) {
  given_.others.clear();  // They may be meant for another compiler.
  std::set<fs::path> built_by_scripts;
  for (DeclaredTarget& each : declared.targets) {
    for (fs::path& source : each.sources) source = real_path(source);
    const auto is_inside = [&](const fs::path& path) { return is_within(path, root); };
    if (!is_inside(each.declared_in) && llvm::none_of(each.sources, is_inside)) continue;
    // Where a project has both, pip's build counts and not CMake's. Scripts come first.
    if (each.declared_in.extension() == ".py") {
      built_by_scripts.insert(each.sources.begin(), each.sources.end());
    } else {
      std::erase_if(each.sources,
                    [&](const fs::path& path) { return built_by_scripts.contains(path); });
    }
    for (const fs::path& source : each.sources) by_source_.emplace(source, targets_.size());
    CompilerFlags cxx = read_flags(each.cxx, each.directory);
    CompilerFlags nvcc = read_flags(each.nvcc, each.directory, true);
    targets_.push_back({std::move(each), std::move(cxx), std::move(nvcc)});
  }
}

CompilerFlags Build::flags_for(const fs::path& file, bool is_cuda, unsigned variant) const {
  const Target* target =
      variant == 0 ? nearest_target(file, is_cuda)
                   : &targets_[std::next(by_source_.lower_bound(file), variant - 1)->second];
  return target == nullptr ? given_ : flags_of(*target, is_cuda);
}

CompilerFlags Build::flags_of(const Target& target, bool is_cuda) const {
  CompilerFlags flags = is_cuda && target.declared.has_cuda ? target.nvcc : target.cxx;
  flags.append(given_);
  return flags;
}

const Build::Target* Build::nearest_target(const fs::path& file, bool is_cuda) const {
  const Target* best = nullptr;
  std::tuple<std::ptrdiff_t, bool, bool, std::size_t> best_rank;
  const auto consider = [&](const Target& target, const fs::path& beside) {
    // Of a CPU build and a CUDA build of the same file, the second shows more of it.
    const std::tuple rank(shared_depth(beside, file), is_cuda == (beside.extension() == ".cu"),
                          target.declared.has_cuda, target.cxx.preprocessor.size());
    if (best == nullptr || rank > best_rank) std::tie(best, best_rank) = std::pair(&target, rank);
  };
  for (const auto& [source, index] : llvm::make_range(by_source_.equal_range(file)))
    consider(targets_[index], source);
  if (best != nullptr) return best;
  for (const auto& [source, index] : by_source_) consider(targets_[index], source);
  for (const Target& target : targets_) {
    if (!target.declared.are_sources_known) consider(target, target.declared.declared_in);
  }
  return best;
}

}  // namespace opferry
