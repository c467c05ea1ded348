#include "opferry/nvtx.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

#include "fixture.h"

namespace opferry {
namespace {

using Lines = std::vector<std::string>;

// NVTX looks for a profiler once, at the first call that the process makes.
const int kRecorderInstalled = setenv("NVTX_INJECTION64_PATH", NVTX_RECORDER, 1);

// What the profiler in nvtx_recorder.cpp is told while `action` runs.
template <typename Action>
Lines received(const Action& action) {
  const std::string log = testing::TempDir() + "nvtx-" + std::to_string(getpid());
  setenv("NVTX_RECORDER_LOG", log.c_str(), 1);
  action();
  unsetenv("NVTX_RECORDER_LOG");
  Lines lines;
  std::ifstream file(log);
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  std::remove(log.c_str());
  return lines;
}

TEST(Nvtx, AProfilerGetsFormattedLabelsInOrder) {
  ASSERT_EQ(kRecorderInstalled, 0);
  const Lines lines = received([] {
    OPFERRY_NVTX_RANGE("layer {} of {}", 2, 12);
    nvtx::push("{}", std::string("attention"));
    nvtx::mark("loss {:.2f}", 0.256);
    nvtx::pop();
  });
  EXPECT_EQ(lines, (Lines{"push layer 2 of 12", "push attention", "mark loss 0.26", "pop", "pop"}));
}

TEST(Nvtx, ARangeClosesWhenAnExceptionPasses) {
  const auto fail = [] {
    const nvtx::Range range("doomed");
    OPFERRY_ERROR("failed");
  };
  EXPECT_EQ(received([&] { EXPECT_ERROR(fail(), "failed"); }), (Lines{"push doomed", "pop"}));
}

TEST(Nvtx, ALabelAloneIsText) {
  const Lines lines = received([] { OPFERRY_NVTX_RANGE("{x} 100%s"); });
  EXPECT_EQ(lines, (Lines{"push {x} 100%s", "pop"}));
}

TEST(Nvtx, ABadFormatOpensNoRange) {
  const Lines lines = received([] {
    EXPECT_ERROR(OPFERRY_NVTX_RANGE("{} {}", 1), "needs more than 1 arguments");
    EXPECT_ERROR(nvtx::push("{", 1), "unmatched brace");
    EXPECT_ERROR(nvtx::push("}", 1), "unmatched brace");
    EXPECT_ERROR(nvtx::push("{:q}", 1), "unknown format");
  });
  EXPECT_EQ(lines, Lines());
}

TEST(Nvtx, FormatsReadAsInFmt) {
  using detail::format;
  EXPECT_EQ(format("{1}{0} {{{0}}}", 'a', "b"), "ba {a}");
  EXPECT_EQ(format("{} {} {} {}", true, int8_t{-1}, 0.1F, 1234567.125), "true -1 0.1 1234567.125");
  EXPECT_EQ(format("{:04} {:x} {:02X} {:o}", -7, 255, 10, 8), "-007 ff 0A 10");
  EXPECT_EQ(format("{:3}|{:3}|{:*^6}|{:<3}|", 1, "a", "abc", 2), "  1|a  |*abc**|2  |");
  EXPECT_EQ(format("{:.1e} {:.3} {:.2}", 1500.0, 3.14159, "abc"), "1.5e+03 3.14 ab");
  EXPECT_EQ(format("on {}", Device("cuda:1")), "on cuda:1");
}

}  // namespace
}  // namespace opferry
