#include "lib/source/directives.h"

#include <gmock/gmock.h>

namespace opferry {
namespace {

Conditions conditions_at(const std::string& source, std::string_view word) {
  return scan_directives(SourceText(source)).requirements_at(source.find(word));
}

TEST(Directives, SpellsEqualConditionsAlike) {
  for (const std::string test : {"#ifndef A", "#if !defined(A)", "#  if (! defined A) // why"}) {
    EXPECT_EQ(conditions_at("int i;\n" + test + "\nhere\n#endif\n", "here"),
              (Conditions{{"defined A", false}}))
        << test;
  }
}

TEST(Directives, KnowsWhatEachBranchRequires) {
  const std::string source =
      "#if A > 1\n#elif B\n#ifdef C\ninner\n#endif\n#else\nlast\n#endif\nout";
  EXPECT_EQ(conditions_at(source, "inner"),
            (Conditions{{"A > 1", false}, {"B", true}, {"defined C", true}}));
  EXPECT_EQ(conditions_at(source, "last"), (Conditions{{"A > 1", false}, {"B", false}}));
  EXPECT_EQ(conditions_at(source, "out"), Conditions());
}

TEST(Directives, TakesAGuardForNoBranch) {
  const std::string source = "// licence\n#ifndef H\n#define H\nint i;\n#endif\n";
  const Directives directives = scan_directives(SourceText(source));
  EXPECT_THAT(directives.branches, testing::IsEmpty());
  EXPECT_EQ(directives.content_begin, source.find("int"));
}

TEST(Directives, AreNotFoundInCommentsOrStrings) {
  const Directives directives =
      scan_directives(SourceText("/*\n#include <a.h>\n*/ auto s = R\"(\n#include "
                                 "<b.h>\n)\";\n#define M \\\r\n #include <c.h>\n"
                                 "/* note */ #include <d/e.h>\n"));
  ASSERT_EQ(directives.includes.size(), 1);
  EXPECT_EQ(directives.includes[0].header, "d/e.h");
}

TEST(Directives, SurviveUnbalancedGroups) {
  EXPECT_EQ(conditions_at("#endif\n#else\n#if A\nhere", "here"), (Conditions{{"A", true}}));
}

}  // namespace
}  // namespace opferry
