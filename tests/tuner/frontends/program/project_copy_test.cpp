#include "tests/tuner/frontends/program/tuned_project.hpp"

namespace gtune::program {
namespace {

namespace fs = std::filesystem;

TEST(ProjectCopy, HoldsWhatTheBuildReachesAndLeadsNoWriteBackToTheProject) {
  const CurrentProject top;
  for (const char* folder : {"app/.git/lfs", "common", "unrelated", "linked"})
    fs::create_directories(top / folder);
  const std::string app = top / "app";
  top.write("app/main.cu", "#include \"../common/a.h\"\n// " + app);
  top.write("common/a.h", "a");
  top.write("linked/b.h", "b");
  top.write("app/settings", "-I" + app + " " + app + "/out " + app + "2 /x" + app);
  fs::create_symlink("../linked/b.h", top / "app/b.h");
  fs::create_symlink(top / "app/main.cu", top / "app/absolute");
  fs::create_directory(top / "objects");
  fs::create_symlink("../objects", top / "app/obj");
  const Project project{{app}, {}};
  const ScratchFolder work;
  ProjectCopy copy{project, work.path()};

  const std::string own = copy.path_of(app);
  EXPECT_EQ(content_of(own + "/settings"), "-I" + own + " " + own + "/out " + app + "2 /x" + app);
  EXPECT_EQ(content_of(own + "/main.cu"), content_of(top / "app/main.cu"));
  EXPECT_EQ(content_of(own + "/../common/a.h"), "a");
  EXPECT_FALSE(fs::exists(own + "/../unrelated") || fs::exists(own + "/.git/lfs"));
  EXPECT_EQ(copy.original_of(fs::canonical(own + "/absolute")), top / "app/main.cu");

  EXPECT_EQ(copy.original_of(fs::canonical(own + "/obj")), top / "objects");

  const auto built_at = fs::last_write_time(own + "/main.cu") - std::chrono::hours{1};
  fs::last_write_time(own + "/main.cu", built_at);
  copy.set_contents({{top / "linked/b.h", "changed"}});
  EXPECT_EQ(content_of(own + "/b.h"), "changed");
  EXPECT_EQ(content_of(top / "app/b.h"), "b");
  EXPECT_GT(fs::last_write_time(own + "/main.cu"), built_at) << "a Makefile may not list the header";
  copy.set_contents({});
  EXPECT_EQ(content_of(own + "/b.h"), "b");
}

TEST(ProjectCopy, OfAParentFolderOnlyTheCodeIsTaken) {
  const CurrentProject top;
  fs::create_directories(top / "my app");
  const std::string app = top / "my app";
  top.write("my app/Makefile", "TOP = ..\nall: " + top.path().string() + "/my\\ app/a.cu");
  top.write("util.h", "");
  fs::resize_file(top.write("data", ""), kMostProjectBytes + 1);
  const Project project{{app}, {}};
  const ScratchFolder work;
  const ProjectCopy copy{project, work.path()};
  EXPECT_TRUE(fs::exists(copy.path_of(top / "util.h")));
  EXPECT_THAT(content_of(copy.path_of(app + "/Makefile")),
              testing::HasSubstr("all: " + work.path().string()));
}

TEST(ProjectCopy, ALargeProjectIsRefusedBeforeAnythingIsCopied) {
  const CurrentProject top;
  fs::resize_file(top.write("data", ""), kMostProjectBytes + 1);
  EXPECT_THAT(refusal_of([&] {
                return Project{{top.path()}, {}};
              }),
              testing::HasSubstr("keep large data outside"));
}

}  // namespace
}  // namespace gtune::program
