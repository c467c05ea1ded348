// The public API, as a program that embeds the library uses it.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <llvm/Support/JSON.h>
#include <pthread.h>

#include <csignal>
#include <future>
#include <random>

#include "lib/base/files.h"
#include "opferry/convert.h"
#include "opferry/error.h"

namespace opferry {
namespace {

TEST(Library, ConvertsAnUnsavedBufferAndWritesNothing) {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "a.cpp";
  write_file(file, "saved");
  const Conversion conversion = convert(
      {.inputs = {file},
       .buffers = {{file, "#include <ATen/ATen.h>\nlong f(at::Tensor x) { return x.size(0); }\n"}},
       .cache_dir = OPFERRY_TEST_CACHE});

  EXPECT_EQ(conversion.changes.back().path, "a.cpp");
  EXPECT_EQ(
      conversion.changes.back().after,
      "#include \"opferry/tensor.h\"\nlong f(paddle::Tensor x) { return opferry::size(x, 0); }\n");
  EXPECT_EQ(summarize(conversion.findings).converted, 3);
  EXPECT_EQ(read_file(file), "saved");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

Options options_for(const fs::path& file, const std::string& body) {
  return {.inputs = {file},
          .buffers = {{file, "#include <ATen/ATen.h>\nlong f(at::Tensor x) {\n" + body + "\n}\n"}},
          .cache_dir = OPFERRY_TEST_CACHE};
}

TEST(Library, FixesOneUseWithItsInclude) {
  const TemporaryFolder folder;
  const Analysis analysis(
      options_for(folder.path() / "new.cpp", "return x.size(x.dim()) + x.size(0);"));
  const std::vector<Finding>& findings = analysis.conversion().findings;
  const std::vector<FileChange> changes =
      analysis.fix(*std::ranges::find(findings, "at::Tensor::size", &Finding::api));

  EXPECT_EQ(*changes.front().path.begin(), kRuntimeFolder);
  EXPECT_EQ(changes.back().after,
            "#include <ATen/ATen.h>\n#include \"opferry/tensor.h\"\nlong f(at::Tensor x) {\n"
            "return opferry::size(x, opferry::dim(x)) + x.size(0);\n}\n");
}

TEST(Library, ServesSeveralThreadsAtOnce) {
  const TemporaryFolder folder;
  std::vector<std::future<Conversion>> results;
  results.reserve(8);
  for (int i = 0; i < 8; ++i) {
    results.push_back(
        std::async(std::launch::async, convert,
                   options_for(folder.path() / "a.cpp", fmt::format("return x.size({});", i % 6))));
  }
  for (int i = 0; i < 8; ++i) {
    EXPECT_THAT(results[i].get().changes.back().after,
                testing::HasSubstr(fmt::format("opferry::size(x, {})", i % 6)));
  }
}

TEST(Library, IsNotHeldUpByTheLocksOfOtherThreads) {
  // Allocators and loggers guard themselves so. A fork would wait for the lock, or inherit it.
  static std::mutex hosts_lock;
  pthread_atfork([] { hosts_lock.lock(); }, [] { hosts_lock.unlock(); },
                 [] { hosts_lock.unlock(); });
  const TemporaryFolder folder;
  write_file(folder.path() / ".clang-format", "BasedOnStyle: Google\n");
  Options options = options_for(folder.path() / "a.cpp", "return x.size(0);");
  write_file(folder.path() / "b.py", "import torch\ntorch.pi\n");
  options.inputs.push_back(folder.path() / "b.py");

  std::unique_lock lock(hosts_lock);
  flockfile(stderr);
  std::future<Conversion> result = std::async(std::launch::async, convert, options);
  const std::future_status status = result.wait_for(std::chrono::minutes(5));
  funlockfile(stderr);
  lock.unlock();

  EXPECT_EQ(status, std::future_status::ready);
  std::map<fs::path, std::string> texts;
  for (const FileChange& change : result.get().changes) texts[change.path] = change.after;
  // So Clang, clang-format and Python have all run.
  EXPECT_THAT(texts["a.cpp"], testing::HasSubstr("x) { return opferry::size(x, 0);"));
  EXPECT_EQ(texts["b.py"], "import paddle\npaddle.pi\n");
}

std::string endless_code() {
  std::string macros;
  for (int n = 1; n < 60; ++n) macros += fmt::format("#define A{0} A{1} + A{1}\n", n, n - 1);
  return macros + "#if A59\n#endif";
}

TEST(Library, KeepsItsTimeLimitThoughTheHostBlocksSignals) {
  const TemporaryFolder folder;
  Options options = options_for(folder.path() / "a.cpp", endless_code());
  options.time_limit = std::chrono::seconds(1);
  std::future<Conversion> result = std::async(std::launch::async, [&] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    return convert(options);
  });
  EXPECT_THAT(result.get().findings, testing::Contains(testing::Field(&Finding::code, "timeout")));
}

TEST(Library, CancelsAParseThatWouldNeverEnd) {
  const TemporaryFolder folder;
  Options options = options_for(folder.path() / "a.cpp", endless_code());
  const std::stop_source source;
  options.cancel = source.get_token();
  std::future<Conversion> result = std::async(std::launch::async, convert, options);
  EXPECT_EQ(result.wait_for(std::chrono::milliseconds(500)), std::future_status::timeout);
  source.request_stop();
  EXPECT_THROW(result.get(), Cancelled);
}

TEST(Library, ConvertsAndFixesUnsavedPython) {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "new.py";
  const Analysis analysis({.inputs = {file},
                           .buffers = {{file, "import torch\ntorch.pi\ntorch.is_tensor(x)\n"}},
                           .cache_dir = OPFERRY_TEST_CACHE});
  const Conversion& conversion = analysis.conversion();
  const Finding& finding = conversion.findings.back();

  EXPECT_EQ(conversion.changes.back().after, "import paddle\npaddle.pi\npaddle.is_tensor(x)\n");
  EXPECT_EQ(conversion.changes.back().before->substr(finding.offset, finding.length),
            "torch.is_tensor");
  EXPECT_EQ(finding.replacement, "paddle.is_tensor(x)");
  EXPECT_EQ(analysis.fix(finding).back().after,
            "import torch\nimport paddle\ntorch.pi\npaddle.is_tensor(x)\n");
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST(Library, CancelsTheConversionOfPython) {
  const TemporaryFolder folder;
  std::string slow = "import torch\n";
  for (int line = 0; line < 400'000; ++line) slow += "torch.cat(x.add(1))\n";
  const std::stop_source source;
  std::future<Conversion> result = std::async(std::launch::async, convert,
                                              Options{.inputs = {folder.path() / "a.py"},
                                                      .buffers = {{folder.path() / "a.py", slow}},
                                                      .cache_dir = OPFERRY_TEST_CACHE,
                                                      .cancel = source.get_token()});
  EXPECT_EQ(result.wait_for(std::chrono::seconds(1)), std::future_status::timeout);
  source.request_stop();
  EXPECT_THROW(result.get(), Cancelled);
}

TEST(EditsProperty, GiveTheNewTextAndSplitNoCharacter) {
  const std::array<std::string, 7> pieces = {"a", "b", "\n", "\r\n", "é", "è", "😀"};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  const auto text = [&] {
    std::string result;
    for (auto count = random() % 12; count > 0; --count) result += pieces[random() % pieces.size()];
    return result;
  };
  for (int round = 0; round < 5000; ++round) {
    const FileChange change = {"a.cpp", text(), text()};
    const std::vector<Edit> edits = edits_of(change);
    std::string result = *change.before;
    for (const Edit& edit : llvm::reverse(edits)) {
      const std::string head = result.substr(0, edit.offset);
      ASSERT_TRUE(llvm::json::isUTF8(head) && llvm::json::isUTF8(edit.text) &&
                  !head.ends_with('\r'));
      result.replace(edit.offset, edit.length, edit.text);
    }
    ASSERT_EQ(result, change.after);
  }
}

TEST(Library, ThrowsForAMissingInput) {
  EXPECT_THAT([] { convert({.inputs = {"/no/such/file"}}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("/no/such/file")));
}

}  // namespace
}  // namespace opferry
