// A session may save time, and must change nothing else.

#include "opferry/session.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <future>
#include <iterator>

#include "lib/base/archive.h"
#include "lib/base/files.h"
#include "opferry/convert.h"
#include "opferry/error.h"

namespace opferry {
namespace {

using testing::Contains;
using testing::Field;
using testing::IsEmpty;
using testing::SizeIs;

std::vector<pid_t> children_of(pid_t process) {
  std::vector<pid_t> children;
  for (const fs::path& thread : fs::directory_iterator(fmt::format("/proc/{}/task", process))) {
    std::ifstream list(thread / "children");
    children.insert(children.end(), std::istream_iterator<pid_t>(list), {});
  }
  return children;
}

/// Grows whenever a plain worker or a keeper has ended.
long faults_of_ended_children() {
  rusage usage = {};
  getrusage(RUSAGE_CHILDREN, &usage);
  return usage.ru_minflt;
}

std::string endless_code() {
  std::string macros;
  for (int n = 1; n < 60; ++n) macros += fmt::format("#define A{0} A{1} + A{1}\n", n, n - 1);
  return macros + "#if A59\n#endif\n";
}

const std::string kUse = "long f(T x) { return x.size(0); }\n";
const std::string kTensor = "using T = at::Tensor;\n";
const std::string kBox = "struct T { long size(int); };\n";

class SessionTest : public testing::Test {
 protected:
  /// Each text starts with another number, so that the cache answers for none.
  Options options_for(const std::string& code) {
    Options options = options_;
    options.inputs = {file_};
    options.buffers[file_] = fmt::format("// {}\n#include <torch/extension.h>\n{}", ++edits_, code);
    return options;
  }

  /// Expects the findings of a run without the session, and counts the calls of a tensor's size().
  std::ptrdiff_t sizes(const std::string& code) {
    const Conversion cold = convert(options_for(code));
    const long faults = faults_of_ended_children();
    const Analysis warm(options_for(code), *session_);
    used_only_keepers_ = faults == faults_of_ended_children();
    EXPECT_EQ(archive::pack(warm.conversion().findings), archive::pack(cold.findings)) << code;
    return std::ranges::count(cold.findings, "at::Tensor::size", &Finding::api);
  }

  /// Returns once the only keeper's fork is at work on it.
  std::future<Analysis> start_endless(const std::stop_token& cancel = {}) {
    Options options = options_for(endless_code());
    options.cancel = cancel;
    auto result =
        std::async(std::launch::async, [=, this] { return Analysis(options, *session_); });
    while (children_of(keeper()).empty() &&
           result.wait_for(std::chrono::milliseconds(10)) == std::future_status::timeout) {
    }
    return result;
  }

  static pid_t keeper() { return children_of(getpid()).at(0); }

  TemporaryFolder folder_;
  fs::path file_ = folder_.path() / "a.cpp";
  Options options_ = {.cache_dir = OPFERRY_TEST_CACHE};
  std::unique_ptr<Session> session_ = std::make_unique<Session>();
  int edits_ = 100;
  bool used_only_keepers_ = false;
};

TEST_F(SessionTest, AnEditLeavesNoTraceInTheNext) {
  const std::string dispatch = R"(template <class S> void fill(at::TensorAccessor<S, 1> a) {
  std::vector<S> copy(2, a[0] * 2); }
void g(T x) { AT_DISPATCH_ALL_TYPES_AND(at::kHalf, x.scalar_type(), "g", [&] {
  fill(x.accessor<scalar_t, 1>()); }); }
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("g", &g); }
)";
  const std::string hash = "template <> struct std::hash<std::vector<at::Tensor>> { T t; };\n";
  const std::vector<std::pair<std::string, int>> edits = {
      {kTensor + kUse + dispatch, 1},
      {kBox + kUse, 0},
      {"#define T at::Tensor\n" + dispatch + kUse, 1},
      {kUse, 0},
      {"using namespace at;\nusing T = Tensor;\n" + kUse, 1},
      {"using T = Tensor;\n" + kUse, 0},
      {"#undef TORCH_CHECK\n" + kTensor + "void g(T x) { TORCH_CHECK(x.dim()); }", 0},
      {kTensor + "void g(T x) { TORCH_CHECK(x.size(1)); }", 1},
      {kTensor + "int n = sizeof(std::hash<std::vector<T>>);\n" + kUse, 1},
      {kTensor + hash + kUse, 1},
      {"#include <no/such.h>\n" + kTensor + kUse, 1},
      {"#include <list>\n" + kTensor + "long f(std::list<T> x) { return x.back().size(0); }", 1},
      {kTensor + kUse + "void g(T x) { if (x.dim() { /* ", 1},
      {kTensor + "#pragma pack(1)\nnamespace {\n" + kUse + "#if 1\n", 1},
      {kTensor + "#ifdef WIDE\n" + kUse + "#endif\n#define ROWS(t) t.size(0)\n", 2},
      {kTensor + kUse + dispatch, 1}};
  for (const auto& [code, count] : edits) {
    EXPECT_EQ(sizes(code), count) << code;
    EXPECT_TRUE(used_only_keepers_) << code;
  }
}

TEST_F(SessionTest, RepairsCudaAsAPlainWorkerDoes) {
  file_.replace_extension(".cu");
  const std::string kernel =
      "constexpr int one(int) { return 1; }\nvoid h();\nstatic void h() {}\n"
      "__global__ void k(float* p) { *p = one(*p); }\n";
  const std::string launch = "void g(T x) { k<<<x.size(0), 1>>>(x.data_ptr<float>()); }\n";
  EXPECT_EQ(sizes(kTensor + kernel + launch), 1);
  EXPECT_EQ(sizes(kTensor + kUse + kernel + launch), 2);
  EXPECT_TRUE(used_only_keepers_);
}

TEST_F(SessionTest, SeesHeadersAndFoldersComeAndGo) {
  const TemporaryFolder outside;
  const fs::path first = outside.path() / "first";
  const fs::path second = outside.path() / "second";
  options_.compiler_flags = {"-I" + first.string(), "-I" + second.string()};
  const std::string code = "#include <t.h>\n" + kUse;
  write_file(second / "t.h", kTensor);
  EXPECT_EQ(sizes(code), 1);
  write_file(second / "t.h", kBox);
  EXPECT_EQ(sizes(code), 0);
  EXPECT_TRUE(used_only_keepers_);
  write_file(first / "t.h", kTensor);  // Clang has left this folder out of its search.
  EXPECT_EQ(sizes(code), 1);
  EXPECT_EQ(sizes(code), 1);
  EXPECT_TRUE(used_only_keepers_);
  fs::remove_all(first);
  EXPECT_EQ(sizes(code), 0);
}

TEST_F(SessionTest, KeepsAPreambleOnlyWhileItFits) {
  const TemporaryFolder outside;
  options_.compiler_flags = {"-I" + outside.path().string()};
  std::string bulk = "#pragma once\n";
  for (int i = 0; i < 5000; ++i) bulk += fmt::format("struct Filler{} {{ int one, two; }};\n", i);
  write_file(outside.path() / "bulk.h",
             bulk + "#ifdef BOX\n" + kBox + "#else\n" + kTensor + "#endif\n");
  const std::string code = "#include <bulk.h>\n" + kUse;
  for (int edit = 0; edit < 3; ++edit) EXPECT_EQ(sizes(code), 1);
  EXPECT_TRUE(used_only_keepers_);
  EXPECT_EQ(sizes("#define BOX\n" + code), 0);
  EXPECT_EQ(sizes(code), 1);
  write_file(outside.path() / "bulk.h", bulk + kBox);
  EXPECT_EQ(sizes(code), 0);
}

TEST_F(SessionTest, FindsAnUnsavedHeaderInAFolderThatIsNotThereYet) {
  options_.root = folder_.path();
  options_.compiler_flags = {"-I" + (folder_.path() / "new").string()};
  options_.buffers[folder_.path() / "new/t.h"] = kTensor;
  EXPECT_EQ(sizes("#include <t.h>\n" + kUse), 1);
}

TEST_F(SessionTest, SeesFlagsAndRulesChange) {
  options_.compiler_flags = {"-DT=at::Tensor"};
  EXPECT_EQ(sizes(kUse), 1);
  options_.compiler_flags = {"-DT=int"};
  EXPECT_EQ(sizes(kUse), 0);
  options_.compiler_flags = {};
  options_.rules.files = {folder_.path() / "rules.yaml"};
  for (const char* name : {"rows", "length"}) {
    write_file(options_.rules.files[0],
               fmt::format("- {{id: a, method: at::Tensor::size, to: '{}($self, $args)'}}", name));
    EXPECT_EQ(sizes(kTensor + kUse), 1);
  }
}

TEST_F(SessionTest, KeepsThreeProcessesAtMostAndEndsThem) {
  std::string code = kTensor;
  for (const char* name : {"A", "B", "C", "D", "E"})
    code += fmt::format("#ifdef USE_{0}\nlong f{0}(T x) {{ return x.size(0); }}\n#endif\n", name);
  EXPECT_EQ(sizes(code), 5);
  EXPECT_THAT(children_of(getpid()), SizeIs(3));
  const Analysis analysis(options_for(kTensor + kUse), *session_);
  session_.reset();
  EXPECT_THAT(children_of(getpid()), IsEmpty());
  EXPECT_THAT(analysis.fix(analysis.conversion().findings.back()), testing::Not(IsEmpty()));
}

TEST_F(SessionTest, CancellingEndsOnlyTheFork) {
  sizes(kTensor);
  const pid_t before = keeper();
  const std::stop_source source;
  std::future<Analysis> result = start_endless(source.get_token());
  EXPECT_EQ(sizes(kTensor + kUse), 1) << "another thread need not wait for the keeper";
  source.request_stop();
  EXPECT_THROW(result.get(), Cancelled);
  EXPECT_THAT(children_of(before), IsEmpty());
  EXPECT_EQ(sizes(kTensor + kUse), 1);
  EXPECT_EQ(keeper(), before);
}

TEST_F(SessionTest, EachForkHasTheTimeLimit) {
  options_.time_limit = std::chrono::seconds(2);
  sizes(kTensor);
  const pid_t before = keeper();
  EXPECT_THAT(start_endless().get().conversion().findings,
              Contains(Field(&Finding::code, "timeout")));
  EXPECT_EQ(sizes(kTensor + kUse), 1);
  EXPECT_EQ(keeper(), before);
}

TEST_F(SessionTest, OutlivesACrashOfTheForkOrOfTheKeeper) {
  const std::string crash = kTensor + kUse + "#pragma clang __debug crash\n";
  EXPECT_THAT(Analysis(options_for(crash), *session_).conversion().findings,
              Contains(Field(&Finding::code, "crash")));
  EXPECT_EQ(sizes(kTensor + kUse), 1);
  kill(keeper(), SIGKILL);
  EXPECT_EQ(sizes(kTensor + kUse), 1);
  EXPECT_EQ(sizes(kTensor + kUse), 1);
  EXPECT_TRUE(used_only_keepers_);
}

}  // namespace
}  // namespace opferry
