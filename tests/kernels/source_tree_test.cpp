#include "kernels/source_tree.hpp"

#include <gmock/gmock.h>

#include "kernels/probes/probes.hpp"

namespace gtune {
namespace {

using testing::HasSubstr;
using testing::Not;

SourceTree diamond() {
  return SourceTree{{{"top", "#pragma once\n#include \"left\"\n#include \"right\"\ntop\n"},
                     {"left", "#include \"base\"\nleft\n"},
                     {"right", "#include \"base\"  // why\nright\n"},
                     {"base", "#include <vector>\nbase"},
                     {"unused", "unused\n"}}};
}

TEST(SourceTree, PutsEachFileOnceAndAheadOfItsUsers) {
  EXPECT_EQ(diamond().flatten({"top"}), "#include <vector>\nbase\nleft\nright\ntop\n");
}

TEST(SourceTree, RootsShareWhatTheyInclude) {
  std::vector<std::string> files;
  for (const SourceTree::Part& part : diamond().parts({"right", "left", "right"})) files.push_back(part.file);
  EXPECT_THAT(files, testing::ElementsAre("base", "right", "left"));
}

TEST(SourceTree, LeavesOutHostTwinsWithTheirIncludesAndClosesTheCondition) {
  const SourceTree tree{{{"a",
                          "#ifdef GPU\nGPU\n#else  // host twins\n#include \"absent\"\nhost\n#endif  // "
                          "host twins\nafter\n"}}};
  EXPECT_EQ(tree.flatten({"a"}), "#ifdef GPU\nGPU\n#endif\nafter\n");
}

TEST(SourceTree, LeavesNoRunOfBlankLinesWhereIncludesWere) {
  const SourceTree tree{{{"a", "#pragma once\n\nfirst\n\n#include \"b\"\n\nsecond\n"}, {"b", ""}}};
  EXPECT_EQ(tree.flatten({"a"}), "first\n\nsecond\n");
}

TEST(SourceTree, NamesAFileThatWasNotEmbedded) {
  const SourceTree tree{{{"a", "#include \"lost.cuh\"\n"}}};
  EXPECT_THAT([&] { return tree.flatten({"a"}); },
              testing::ThrowsMessage<std::logic_error>(HasSubstr("lost.cuh")));
}

TEST(SourceTree, TheProbesNeedNoHeaderFromOutside) {
  for (const runtime::Kernel& kernel : probes::all_kernels()) {
    EXPECT_THAT(probe_sources().flatten({kernel.file}),
                testing::AllOf(HasSubstr("__global__"), Not(HasSubstr("#include"))));
  }
}

}  // namespace
}  // namespace gtune
