#include "opferry/report.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "lib/report/line_diff.h"

namespace opferry {
namespace {

TEST(Report, PointsAtTheColumnAndDefusesControlCharacters) {
  const Finding finding = {.file = "a.cpp",
                           .line = 7,
                           .column = 11,
                           .api = "at::f",
                           .status = Status::kUnsupported,
                           .code = "no-rule",
                           .message = "why {}",
                           .hint = "how",
                           .excerpt = "\t/*形状*/f(\x1b[2J);"};
  EXPECT_EQ(format_finding(finding, false),
            "a.cpp:7:11: error: unsupported 'at::f': why {} [no-rule]\n"
            "    7 |     /*形状*/f(?[2J);\n"
            "      |            ^\n"
            "      = hint: how\n");
}

TEST(Report, RanksUnsupportedApisByCount) {
  Conversion conversion;
  for (const char* api : {"a", "b", "b"})
    conversion.findings.push_back({.api = api, .status = Status::kUnsupported});
  conversion.findings.push_back({.status = Status::kUnanalysed});
  EXPECT_EQ(format_summary(conversion),
            "3 uses of PyTorch: 0 converted, 0 with a caveat, 3 unsupported; 1 region unanalysed\n"
            "Unsupported APIs:\n      2  b\n      1  a\n");
}

std::size_t longest_common_subsequence(const std::string& a, const std::string& b) {
  std::vector<std::size_t> row(b.size() + 1);
  for (const char c : a) {
    const std::vector<std::size_t> above = row;
    for (std::size_t j = 0; j < b.size(); ++j)
      row[j + 1] = c == b[j] ? above[j] + 1 : std::max(above[j + 1], row[j]);
  }
  return row.back();
}

TEST(LineDiffProperty, IsAShortestScriptBetweenTheTwo) {
  for (unsigned seed = 0; seed < 3000; ++seed) {
    std::mt19937 random(seed);
    std::array<std::string, 2> letters;
    std::array<std::string, 2> texts;
    for (std::size_t side = 0; side < 2; ++side) {
      for (auto count = random() % 14; count > 0; --count) {
        letters.at(side) += static_cast<char>('a' + random() % (2 + seed % 5));
        texts.at(side) += {letters.at(side).back(), '\n'};
      }
    }
    std::array<std::string, 2> rebuilt;
    std::size_t common = 0;
    for (const auto& [sign, text] : diff_lines(texts[0], texts[1])) {
      if (sign != '+') rebuilt[0] += text;
      if (sign != '-') rebuilt[1] += text;
      common += sign == ' ' ? 1 : 0;
    }
    ASSERT_EQ(rebuilt, texts) << "seed " << seed;
    ASSERT_EQ(common, longest_common_subsequence(letters[0], letters[1])) << "seed " << seed;
  }
}

}  // namespace
}  // namespace opferry
