#include "lib/merge/renames.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <set>
#include <unordered_map>

namespace opferry {
namespace {

constexpr double kLeastSimilarity = 0.5;
/// A line that is in more files than this, such as one of a licence, suggests no pair.
constexpr std::size_t kMostFilesForALine = 32;

/// A file as the bytes that each of its distinct lines takes up. Indentation does not count.
struct Profile {
  Profile(const fs::path& file, const Version& version) : path(&file) {
    if (!version.is_text()) {
      size = bytes_by_line[version.digest] = 1;
      return;
    }
    for (const llvm::StringRef whole : llvm::split(*version.bytes, '\n')) {
      const llvm::StringRef line = whole.trim();
      if (!line.empty()) bytes_by_line[line] += line.size();
      size += line.size();
    }
  }

  double similarity(const Profile& other) const {
    std::size_t shared = 0;
    for (const auto& [line, bytes] : bytes_by_line) {
      if (const auto found = other.bytes_by_line.find(line); found != other.bytes_by_line.end())
        shared += std::min(bytes, found->second);
    }
    return static_cast<double>(shared) / static_cast<double>(std::max({size, other.size, 1UL}));
  }

  const fs::path* path;
  std::unordered_map<std::string_view, std::size_t> bytes_by_line;
  std::size_t size = 0;
};

struct Pair {
  double similarity;
  std::ptrdiff_t shared_names;  ///< From the end of the paths, and then from their start.
  const fs::path* from;
  const fs::path* to;
};

std::ptrdiff_t shared_names(const fs::path& a, const fs::path& b) {
  constexpr std::ptrdiff_t kWeightOfTheEnd = 1000;
  const std::vector<fs::path> first(a.begin(), a.end());
  const std::vector<fs::path> second(b.begin(), b.end());
  const auto ends = std::mismatch(first.rbegin(), first.rend(), second.rbegin(), second.rend());
  return (kWeightOfTheEnd * (ends.first - first.rbegin())) + shared_depth(a, b);
}

/// The best first.
std::vector<Pair> similar_pairs(const Tree& went, const Tree& came) {
  std::vector<Profile> arrivals;
  std::unordered_map<std::string_view, std::vector<std::size_t>> by_line;
  std::multimap<fs::path, std::size_t> by_name;
  for (const auto& [path, version] : came) {
    by_name.emplace(path.filename(), arrivals.size());
    for (const auto& [line, bytes] : arrivals.emplace_back(path, version).bytes_by_line)
      by_line[line].push_back(arrivals.size() - 1);
  }
  std::vector<Pair> pairs;
  for (const auto& [path, version] : went) {
    const Profile profile(path, version);
    std::set<std::size_t> candidates;
    for (const auto& [name, index] : llvm::make_range(by_name.equal_range(path.filename())))
      candidates.insert(index);
    for (const auto& [line, bytes] : profile.bytes_by_line) {
      const auto files = by_line.find(line);
      if (files != by_line.end() && files->second.size() <= kMostFilesForALine)
        candidates.insert(files->second.begin(), files->second.end());
    }
    for (const std::size_t index : candidates) {
      const Profile& arrival = arrivals[index];
      const double similarity = profile.similarity(arrival);
      if (similarity >= kLeastSimilarity)
        pairs.push_back({similarity, shared_names(path, *arrival.path), &path, arrival.path});
    }
  }
  llvm::stable_sort(pairs, [](const Pair& a, const Pair& b) {
    return std::tie(a.similarity, a.shared_names) > std::tie(b.similarity, b.shared_names);
  });
  return pairs;
}

}  // namespace

std::map<fs::path, fs::path> find_renames(const Tree& went, const Tree& came) {
  if (went.empty() || came.empty()) return {};
  std::map<fs::path, fs::path> renames;
  std::set<fs::path> taken;
  const auto pair = [&](const fs::path& from, const fs::path& to) {
    return !renames.contains(from) && taken.insert(to).second && renames.emplace(from, to).second;
  };
  std::multimap<fs::path, fs::path> folder_moves;
  for (const Pair& each : similar_pairs(went, came)) {
    if (pair(*each.from, *each.to) && each.from->filename() == each.to->filename())
      folder_moves.emplace(each.from->parent_path(), each.to->parent_path());
  }
  // A file that is empty, or much changed, goes with its folder.
  for (const fs::path& from : llvm::make_first_range(went)) {
    for (const auto& [old, folder] :
         llvm::make_range(folder_moves.equal_range(from.parent_path()))) {
      if (came.contains(folder / from.filename())) pair(from, folder / from.filename());
    }
  }
  return renames;
}

}  // namespace opferry
