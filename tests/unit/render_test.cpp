#include "lib/rewrite/render.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

namespace opferry {
namespace {

using testing::Each;
using testing::ElementsAre;

Rendering apply(std::string_view source, const std::vector<Rewrite>& rewrites) {
  return render(source, rewrites);
}

TEST(Render, ComposesNestedRewrites) {
  const Rewrite inner = {{0, 5}, {"t(", Span{0, 1}, ")"}};
  const Rewrite outer = {{0, 13}, {"size(", Span{0, 5}, ", ", Span{11, 12}, ")"}};
  EXPECT_EQ(apply("x.t().size(0);", {inner, outer}).text, "size(t(x), 0);");
}

TEST(Render, TracesItsTextToTheSource) {
  const std::vector<Rewrite> rewrites = {{{2, 5}, {"long(", Span{4, 5}, ")"}}};
  const Rendering rendering = render("a b.c d", rewrites);
  ASSERT_EQ(rendering.text, "a long(c) d");
  EXPECT_EQ(rendering.results.front(), (Span{2, 9}));
  std::vector<std::uint32_t> origins(rendering.text.size());
  for (std::uint32_t i = 0; i < origins.size(); ++i) origins[i] = rendering.origin(i);
  EXPECT_EQ(origins, (std::vector<std::uint32_t>{0, 1, 2, 2, 2, 2, 2, 4, 2, 5, 6}));
}

TEST(Render, KeepsTokensApart) {
  EXPECT_EQ(apply("return(x).f()", {{{6, 13}, {"f", Span{6, 9}}}}).text, "return f(x)");
  EXPECT_EQ(apply("a/b", {{{2, 3}, {"/* m */ ", Span{2, 3}}}}).text, "a/ /* m */ b");
  EXPECT_EQ(apply("a-b", {{{2, 3}, {"-1"}}}).text, "a- -1");
}

TEST(Render, OrdersRewritesOfOneSpanByLayer) {
  const Rewrite written = {{0, 1}, {"y"}};
  const Rewrite implicit = {{0, 1}, {"wrap(", Span{0, 1}, ")"}, Rewrite::Layer::kImplicit};
  EXPECT_EQ(apply("x", {written, implicit}).text, "wrap(y)");
}

TEST(Render, PutsAnInsertionBesideARewriteThatStartsThere) {
  EXPECT_EQ(apply("x;", {{{0, 1}, {"f(", Span{0, 1}, ")"}}, {{0, 0}, {"#i\n"}}}).text, "#i\nf(x);");
}

TEST(Render, TellsDroppedRewritesFromCollidingOnes) {
  const Rendering result = apply("0123456789", {{{0, 6}, {"<", Span{2, 4}, ">"}},
                                                {{0, 1}, {"dropped"}},
                                                {{3, 5}, {"across a hole's edge"}},
                                                {{5, 8}, {"across the end"}}});
  EXPECT_EQ(result.text, "<23>6789");
  EXPECT_THAT(result.fates, ElementsAre(RewriteFate::kApplied, RewriteFate::kSwallowed,
                                        RewriteFate::kConflicting, RewriteFate::kConflicting));
}

/// Writes a random chain of method calls, the free calls that it should become, and the rewrites.
class CallTree {
 public:
  explicit CallTree(unsigned seed) : random_(seed) {}

  std::string grow(int depth) {
    const auto begin = position();
    if (depth == 0 || random_() % 4 == 0)
      return source += static_cast<char>('a' + random_() % 26), source.substr(begin);
    const std::string receiver = grow(depth - 1);
    const Span self = {begin, position()};
    source += ".f(";
    const auto argument_begin = position();
    const std::string argument = grow(depth - 1);
    const Span first = {argument_begin, position()};
    source += ')';
    const Span whole = {begin, position()};
    switch (random_() % 3) {
      case 0:
        return receiver + ".f(" + argument + ")";
      case 1:
        rewrites.push_back({whole, {"g(", self, ", ", first, ")"}});
        return "g(" + receiver + ", " + argument + ")";
      default:
        rewrites.push_back({whole, {"h(", first, ", ", self, ")"}});
        return "h(" + argument + ", " + receiver + ")";
    }
  }

  std::string source;
  std::vector<Rewrite> rewrites;

 private:
  std::uint32_t position() const { return static_cast<std::uint32_t>(source.size()); }

  std::mt19937 random_;
};

TEST(RenderProperty, AgreesWithRewritingTheTreeInAnyOrder) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    CallTree tree(seed);
    const std::string expected = tree.grow(6);
    std::shuffle(tree.rewrites.begin(), tree.rewrites.end(), std::mt19937(seed));
    const Rendering result = render(tree.source, tree.rewrites);
    ASSERT_EQ(result.text, expected) << "seed " << seed;
    ASSERT_THAT(result.fates, Each(RewriteFate::kApplied)) << "seed " << seed;
  }
}

TEST(RenderProperty, AppliesWhatItReportsAndKeepsEveryOtherByte) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    std::mt19937 random(seed);
    std::string source(40, '\0');
    for (char& c : source) c = static_cast<char>(0x80 + random() % 0x80);
    // Wrappers that overlap freely: each that is applied leaves its own letter and a bracket pair.
    std::vector<Rewrite> rewrites;
    for (char letter = 'a'; letter < 'i'; ++letter) {
      const std::uint32_t begin = random() % 40;
      const Span span = {begin, static_cast<std::uint32_t>(begin + 1 + random() % (40 - begin))};
      rewrites.push_back({span, {std::string{'(', letter, ';'}, span, ")"}});
    }
    const Rendering result = render(source, rewrites);
    for (std::size_t i = 0; i < rewrites.size(); ++i) {
      ASSERT_EQ(std::ranges::count(result.text, 'a' + i),
                result.fates[i] == RewriteFate::kApplied ? 1 : 0)
          << "seed " << seed;
    }
    std::string kept = result.text;
    std::erase_if(kept, [](unsigned char c) { return c < 0x80; });
    ASSERT_EQ(kept, source) << "seed " << seed;
  }
}

}  // namespace
}  // namespace opferry
