#include "tuner/export/header.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "common/errors.hpp"
#include "db/winners_file.hpp"
#include "kernels/built_in.hpp"
#include "kernels/smooth/family.hpp"
// Including a Plan here lets the linters see it. Otherwise only nvcc compiles it.
#include "kernels/smooth/plan.hpp"
#include "tests/kernels/devices.hpp"
#include "tuner/cli/flags.hpp"

namespace gtune {
namespace {

using testing::HasSubstr;
using testing::Not;

std::vector<Winner> recorded() { return read_winners(GTUNE_RECORDED_WINNERS, "smooth"); }

/// Builds and runs `body` as C++11, with the header included twice. True if it returns 0.
bool runs_as_cxx11(const std::string& header, const std::string& body) {
  const auto folder =
      std::filesystem::path{testing::TempDir()} / ("gtune-header-" + std::to_string(getpid()));
  std::filesystem::create_directories(folder);
  std::ofstream{folder / "smooth_tuned.h"} << header;
  std::ofstream{folder / "main.cpp"}
      << "#include \"smooth_tuned.h\"\n#include \"smooth_tuned.h\"\n#include <cstring>\n"
      << "using namespace gtune::smooth;\nint main() { " << body << " }\n";
  const std::string command = "cd " + shell_quoted(folder.string()) + " && " + shell_quoted(GTUNE_CXX) +
                              " -std=c++11 -Wall -Wextra -Wpedantic -Werror main.cpp && ./a.out";
  const bool passed = std::system(command.c_str()) == 0;
  std::filesystem::remove_all(folder);
  return passed;
}

TEST(Header, AnyCxx11CompilerSeesTheWinners) {
  const std::vector<Winner> winners = recorded();
  const std::string header = tuned_header(smooth::family(), winners);
  const auto holds = [&](std::size_t count) {
    return runs_as_cxx11(
        header, "return kWinnerCount == " + std::to_string(count) + " && kWinners[0].time_us > 0 ? 0 : 1;");
  };
  EXPECT_TRUE(holds(winners.size()));
  EXPECT_FALSE(holds(winners.size() + 1));
}

TEST(Header, WithoutWinnersTheTableIsEmptyAndTheHeaderSaysSo) {
  const std::string header = tuned_header(smooth::family(), {});
  EXPECT_TRUE(runs_as_cxx11(header, "return kWinnerCount;"));
  EXPECT_THAT(header, HasSubstr("// No winner was stored"));
  EXPECT_THAT(tuned_header(smooth::family(), recorded()), Not(HasSubstr("// No winner was stored")));
}

TEST(Header, WithoutWinnersEveryFamilyBringsTheKernelsOfItsDefault) {
  for (const Family* family : built_in_families()) {
    const std::string header = tuned_header(*family, {});
    const std::string source = winners_source(*family, {});
    for (const ElementType precision : family->description().precisions) {
      Workload workload{family->name(), {1920, 1080}, precision};
      for (const Setting& setting : family->description().settings)
        workload.settings[setting.name] = setting.default_value;
      const runtime::Job job = family->job(workload, family->default_config(workload, example::h100()));
      const std::vector<runtime::Kernel> kernels = needs_of(job, gpu_of(example::h100())).kernels;
      ASSERT_FALSE(kernels.empty());
      for (const runtime::Kernel& kernel : kernels) {
        EXPECT_THAT(header, HasSubstr("(&" + kernel.expression + ")"));
        EXPECT_THAT(source, HasSubstr("(&" + kernel.expression + ")"));
        EXPECT_THAT(source, HasSubstr("#include \"" + kernel.file + '"'));
      }
    }
  }
}

TEST(Header, IsSelfContainedAndReproducible) {
  const std::string header = tuned_header(smooth::family(), recorded());
  EXPECT_THAT(header, Not(HasSubstr("#include \"")));
  EXPECT_THAT(header, Not(HasSubstr("#pragma once")));
  EXPECT_EQ(header, tuned_header(smooth::family(), recorded()));
}

TEST(Header, ANameStaysText) {
  Winner winner = recorded().front();
  winner.device.name = "a\"}; */ \\\n#error ?\?/ \xc3\xa9";
  EXPECT_TRUE(runs_as_cxx11(
      tuned_header(smooth::family(), {winner}),
      R"(return std::strcmp(kWinners[0].device, "a\"}; */ \\\n#error ?\?/ \xc3\xa9") == 0 ? 0 : 1;)"));
}

TEST(Header, RefusesAWinnerThatCannotRun) {
  const std::vector<std::pair<std::string, Value>> edits{
      {"variant", "x>(); evil"}, {"depth", 0},  {"columns", 3}, {"streams", 0},
      {"rows", "ten"},           {"unknown", 1}};
  const std::vector<Winner> winners = recorded();
  for (const auto& [name, value] : edits) {
    Winner winner = *std::ranges::find(winners, Value{"register_tile"},
                                       [](const Winner& w) { return w.trial.config.at("variant"); });
    winner.trial.config[name] = value;
    EXPECT_THROW(tuned_header(smooth::family(), {winner}), InputError) << name;
  }
}

}  // namespace
}  // namespace gtune
