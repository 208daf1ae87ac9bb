// The compiler's log, and the cache of what it made.
#include "tests/db/scratch.hpp"
#include "tuner/compile/compile_pool.hpp"
#include "tuner/compile/outcome.hpp"

namespace gtune {
namespace {

using testing::_;
using testing::FieldsAre;

constexpr std::string_view kLog = R"(ptxas info    : 0 bytes gmem
ptxas info    : Compiling entry function 'tile_wide' for 'sm_90'
ptxas info    : Function properties for tile_wide
    96 bytes stack frame, 92 bytes spill stores, 104 bytes spill loads
ptxas info    : Used 255 registers, used 1 barriers, 96 bytes cumulative stack size
ptxas info    : Compiling entry function 'tile' for 'sm_90'
ptxas info    : Function properties for tile
    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 18 registers, used 1 barriers, 4224 bytes smem
)";

TEST(PtxasLog, EachKernelGetsItsOwnFigures) {
  EXPECT_THAT(parse_ptxas_log(kLog, "tile_wide"), FieldsAre(_, 255, 92, 0, 96, _, _, _));
  EXPECT_THAT(parse_ptxas_log(kLog, "tile"), FieldsAre(_, 18, 0, 4224, 0, _, _, _));
}

TEST(PtxasLog, WhatItDoesNotSayIsUnknownAndNotZero) {
  const auto unknown = FieldsAre(_, std::nullopt, std::nullopt, std::nullopt, std::nullopt, _, _, _);

  EXPECT_THAT(parse_ptxas_log(kLog, "other"), unknown);
  EXPECT_THAT(parse_ptxas_log(kLog.substr(0, kLog.find("96 bytes")), "tile_wide"), unknown);
}

TEST(PtxasLog, OfAFailureBeginsWithItsFirstError) {
  const std::string warning = "k.cu(2): warning #177-D: \"error: \" is unused\n  puts(\"error: x\");\n";
  for (const std::string cause : {"ptxas error   : Entry function 'k' uses too much shared data\n",
                                  "k.cu(3): error: identifier \"x\" is undefined\n"}) {
    EXPECT_THAT(with_cause_first(std::string{kLog} + cause), testing::StartsWith(cause));
    EXPECT_THAT(with_cause_first(warning + cause), testing::StartsWith(cause));
    EXPECT_EQ(with_cause_first(cause + warning), cause + warning);
  }
}

class CachedCubin : public testing::Test {
 protected:
  CachedCubin() { cache.keep("key", compiled); }

  ScratchFolder folder;
  CubinCache cache{folder / "new"};
  Compiled compiled{Status::kOk, "", {{"k", "_Z1k"}}, std::string{"\177ELF\0\n\xff", 7}, {{"k", 32, 0}}};
};

TEST_F(CachedCubin, ComesBackWholeUnderItsKeyOnly) {
  EXPECT_THAT(cache.find("key").value(),
              FieldsAre(Status::kOk, "", compiled.mangled, compiled.cubin,
                        testing::ElementsAre(FieldsAre("k", 32, 0, std::nullopt, std::nullopt, std::nullopt,
                                                       testing::IsEmpty(), std::nullopt)),
                        _, testing::IsEmpty(), "", FailureCause::kOther));
  EXPECT_FALSE(cache.find("other"));

  std::filesystem::copy(folder / "new/key", folder / "new/other");
  EXPECT_FALSE(cache.find("other"));
}

TEST_F(CachedCubin, IsAMissOnceAHeaderThatItReadHasChanged) {
  compiled.headers = {folder.write("config.h", "#define GAIN 2")};
  compiled.headers_hash = hash_of_files(compiled.headers);
  cache.keep("key", compiled);
  EXPECT_TRUE(cache.find("key"));
  folder.write("config.h", "#define GAIN 3");
  EXPECT_FALSE(cache.find("key"));
}

TEST_F(CachedCubin, IsAMissWhenCutShortOrDamagedAnywhereAndCanBeReplaced) {
  const std::string whole = content_of(folder / "new/key");
  for (std::size_t at = 0; at < whole.size(); ++at) {
    folder.write("new/key", whole.substr(0, at));
    EXPECT_FALSE(cache.find("key")) << "cut at " << at;
    folder.write("new/key", std::string{whole}.replace(at, 1, 1, static_cast<char>(whole[at] + 1)));
    EXPECT_FALSE(cache.find("key")) << "damaged at " << at;
  }

  cache.keep("key", compiled);
  EXPECT_TRUE(cache.find("key"));
}

TEST_F(CachedCubin, IsOnlyAMissWhereNoFolderCanBeMade) {
  const CubinCache blocked{folder.write("file", "") / "cache"};

  blocked.keep("key", compiled);

  EXPECT_FALSE(blocked.find("key"));
}

}  // namespace
}  // namespace gtune
