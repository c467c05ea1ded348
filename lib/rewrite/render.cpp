#include "lib/rewrite/render.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <numeric>
#include <optional>
#include <tuple>

namespace opferry {
namespace {

bool would_fuse(char left, char right) {
  const auto is_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  constexpr std::array<std::string_view, 8> kPairs = {"//", "/*", "++", "--",
                                                      "&&", "||", "::", "<:"};
  return (is_word(left) && is_word(right)) ||
         std::ranges::count(kPairs, std::string{left, right}) > 0;
}

/// An insertion at the edge of a span stands beside it, not in it.
bool encloses(Span outer, Span inner) {
  return outer.contains(inner) &&
         (!inner.empty() || (outer.begin < inner.begin && inner.end < outer.end));
}

bool overlap(Span a, Span b) { return a.begin < b.end && b.begin < a.end; }

class Renderer {
 public:
  Renderer(std::string_view source, std::span<const Rewrite> rewrites)
      : source_(source), rewrites_(rewrites), children_(rewrites.size()) {
    result_.fates.assign(rewrites.size(), RewriteFate::kApplied);
    result_.results.resize(rewrites.size());
  }

  Rendering run() {
    const std::vector<std::size_t> roots = nest();
    emit({0, static_cast<std::uint32_t>(source_.size())}, roots);
    return std::move(result_);
  }

 private:
  /// Arranges the rewrites into trees, and returns their roots.
  std::vector<std::size_t> nest() {
    std::vector<std::size_t> order(rewrites_.size());
    std::iota(order.begin(), order.end(), 0);
    const auto outermost_first = [&](std::size_t i) {
      const Span span = rewrites_[i].span;
      return std::tuple(span.begin, !span.empty(), ~span.end, rewrites_[i].layer, i);
    };
    std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
      return outermost_first(a) < outermost_first(b);
    });

    std::vector<std::size_t> roots;
    std::vector<std::size_t> open;
    for (const std::size_t i : order) {
      const Span span = rewrites_[i].span;
      while (!open.empty() && rewrites_[open.back()].span.end <= span.begin) open.pop_back();
      result_.fates[i] =
          open.empty() ? RewriteFate::kApplied : fate_within(rewrites_[open.back()], span);
      if (result_.fates[i] != RewriteFate::kApplied) continue;
      (open.empty() ? roots : children_[open.back()]).push_back(i);
      open.push_back(i);
    }
    return roots;
  }

  static RewriteFate fate_within(const Rewrite& parent, Span span) {
    RewriteFate fate =
        parent.span.contains(span) ? RewriteFate::kSwallowed : RewriteFate::kConflicting;
    for (const Rewrite::Piece& piece : parent.pieces) {
      const Span* hole = std::get_if<Span>(&piece);
      if (hole != nullptr && encloses(*hole, span)) return RewriteFate::kApplied;
      if (hole != nullptr && overlap(*hole, span)) fate = RewriteFate::kConflicting;
    }
    return fate;
  }

  void emit(Span range, const std::vector<std::size_t>& nested) {
    std::uint32_t position = range.begin;
    for (const std::size_t i : nested) {
      const Rewrite& rewrite = rewrites_[i];
      if (!range.contains(rewrite.span)) continue;
      copy({position, rewrite.span.begin});
      const std::uint32_t begin = size();
      for (const Rewrite::Piece& piece : rewrite.pieces) {
        if (const Span* hole = std::get_if<Span>(&piece)) {
          emit(*hole, children_[i]);
        } else {
          write(std::get<std::string>(piece), rewrite.span.begin);
        }
      }
      result_.results[i] = {begin, size()};
      position = rewrite.span.end;
    }
    copy({position, range.end});
  }

  void copy(Span span) {
    if (span.empty()) return;
    append(source_.substr(span.begin, span.size()), copied_up_to_ == span.begin);
    result_.runs.push_back({size() - span.size(), span});
    copied_up_to_ = span.end;
  }

  std::uint32_t size() const { return static_cast<std::uint32_t>(result_.text.size()); }

  void write(std::string_view text, std::uint32_t origin) {
    if (text.empty()) return;
    const std::uint32_t begin = size();
    append(text, false);
    result_.edited.push_back({begin, size()});
    result_.runs.push_back({begin, {origin, origin}});
    copied_up_to_.reset();
  }

  void append(std::string_view text, bool was_adjacent) {
    std::string& output = result_.text;
    if (!was_adjacent && !output.empty() && would_fuse(output.back(), text.front())) output += ' ';
    output += text;
  }

  std::string_view source_;
  std::span<const Rewrite> rewrites_;
  std::vector<std::vector<std::size_t>> children_;
  std::optional<std::uint32_t> copied_up_to_;
  Rendering result_;
};

}  // namespace

std::uint32_t Rendering::origin(std::uint32_t offset) const {
  const auto after = std::partition_point(runs.begin(), runs.end(),
                                          [&](const Run& run) { return run.offset <= offset; });
  if (after == runs.begin()) return 0;
  const Run& run = *std::prev(after);
  return run.source.begin + std::min(offset - run.offset, run.source.size());
}

Rendering render(std::string_view source, std::span<const Rewrite> rewrites) {
  return Renderer(source, rewrites).run();
}

}  // namespace opferry
