// The public API, as a program that embeds the library uses it.

#include <gmock/gmock.h>

#include "lib/support/files.h"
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

TEST(Library, ThrowsForAMissingInput) {
  EXPECT_THAT([] { convert({.inputs = {"/no/such/file"}}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("/no/such/file")));
}

}  // namespace
}  // namespace opferry
