#include "lib/rules/subject_index.h"

#include <gmock/gmock.h>

namespace opferry {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

SubjectIndex index_of(std::initializer_list<Rule::Subject> subjects) {
  SubjectIndex index;
  for (const Rule::Subject& subject : subjects) index.add(subject);
  return index;
}

TEST(SubjectIndex, FindsEveryPrefixWithTheLongestFirst) {
  const SubjectIndex index = index_of({{.name = "at::*"},
                                       {.name = "c10::cuda::*"},
                                       {.name = "at::cuda::blas::*"},
                                       {.name = "at::cpu::*"},
                                       {.name = "torch::cuda::*"},
                                       {.kind = UseKind::kMacro, .name = "*"}});
  EXPECT_THAT(index.by_prefix(UseKind::kType, "at::cuda::blas::gemm"), ElementsAre(2, 1, 4, 0));
  EXPECT_THAT(index.by_prefix(UseKind::kType, "at::cuda::stream"), ElementsAre(1, 4, 0));
  EXPECT_THAT(index.by_prefix(UseKind::kMacro, "at::cuda"), ElementsAre(0, 5));
  EXPECT_THAT(index.by_prefix(UseKind::kType, "a"), IsEmpty());
  EXPECT_THAT(index.by_prefix(UseKind::kType, "std::vector"), IsEmpty());
}

TEST(SubjectIndex, TakesTheStarOfAnOperatorAsPartOfItsName) {
  const SubjectIndex index = index_of({{.name = "at::operator*"}, {.name = "at::operator*="}});
  EXPECT_THAT(index.exact(UseKind::kType, "c10::operator*"), ElementsAre(0));
  EXPECT_THAT(index.by_prefix(UseKind::kType, "at::operator*="), IsEmpty());
}

}  // namespace
}  // namespace opferry
