// How values get into a user's source, judged by what a compiler makes of the result.
#include "tuner/frontends/spec/kernel_file.hpp"

#include "common/child.hpp"
#include "tests/tuner/frontends/spec/small_spec.hpp"
#include "tuner/frontends/spec/program_source.hpp"

namespace gtune::spec {
namespace {

using testing::HasSubstr;

class UserSource : public testing::Test {
 protected:
  KernelFile file(const std::string& text) const { return {folder.write("k.cu", text), {}}; }

  /// Empty if it compiles with TILE as 32.
  std::string errors_in(const std::string& text) const {
    folder.write("given.cpp", file(text).with({{"TILE", "32"}}));
    return run_tool({GTUNE_CXX, "-fsyntax-only", "-Werror", "-isystem", "library", "given.cpp"},
                    folder.path())
        .output;
  }

  ScratchFolder folder;
};

TEST_F(UserSource, AValueReplacesTheFilesOwnHoweverThatIsWritten) {
  for (const std::string own : {"", "#define TILE 16", "  #  define TILE \\\n (4 * 4) // four squared",
                                "#ifndef TILE\n#define TILE 16\n#endif", "constexpr int TILE = 16;",
                                "static const unsigned A = 1, TILE = 16u, B = 2;",
                                "#ifndef TILE\n#define TILE 16\n#define OTHER 5\n#endif\nint other = OTHER;",
                                "\xef\xbb\xbf#define TILE 16\r"}) {
    const std::string text = own + "\nstatic_assert(TILE == 32);";
    EXPECT_TRUE(file(text).can_be_given("TILE")) << own;
    EXPECT_EQ(errors_in(text), "") << own;
  }
}

TEST_F(UserSource, VariablesCommentsAndTextsAreNoMacros) {
  for (const char* text : {"void k(int TILE);", "template <int TILE> void k();",
                           "template <const int TILE = 4, int B> void k();", "size_t TILE = 4;",
                           "// TILE\n/* TILE */ auto s = \"TILE\\\"TILE\", r = R\"x(\" TILE)x\"; int TILES;"})
    EXPECT_FALSE(file(text).can_be_given("TILE")) << text;
}

TEST_F(UserSource, LibrariesDoNotSeeTheMacrosAndLinesKeepTheirNumbers) {
  std::filesystem::create_directory(folder / "library");
  folder.write("library/one.h", "#pragma once\ntemplate <int TILE> struct One {};");
  folder.write("library/two.h", "#pragma once\ntemplate <int TILE> struct Two {};");
  folder.write("mine.h", "#include <two.h>\nstatic_assert(TILE == 32);");
  EXPECT_EQ(errors_in("#include <one.h>\n#define TILE \\\n 8\n#include \"mine.h\"\nstatic_assert(__LINE__ == "
                      "5 && TILE == 32);"),
            "");
}

TEST_F(UserSource, AnUnrollPragmaGetsTheValueItself) {
  EXPECT_THAT(file("#pragma unroll n\nfor (;;);").with({{"n", "4"}}), HasSubstr("#pragma unroll 4\n"));
  EXPECT_THAT(file("#pragma unroll n\nfor (;;);").with({{"n", "0"}}),
              testing::Not(HasSubstr("#pragma unroll")));
}

TEST_F(UserSource, AHeaderThatSetsAParameterItselfIsRefused) {
  Spec spec = small_spec("parameters.TILE = [8, 32]");
  spec.program.source = folder.write("k.cu", "#include \"mine.h\"");
  const auto refusal = [&] { return refusal_of([&] { return ProgramSource{spec, spec.program}.hash(); }); };
  folder.write("mine.h", "#ifndef MINE_H\n#define MINE_H\n#include \"mine.h\"\n#define TILE 16\n#endif");
  EXPECT_THAT(refusal(), HasSubstr("mine.h:4: this header sets TILE itself"));
  folder.write("mine.h", "#if !defined(TILE)\n#define TILE 16\n#endif");
  EXPECT_EQ(refusal(), "(not refused)");
}

}  // namespace
}  // namespace gtune::spec
