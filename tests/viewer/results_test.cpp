#include "viewer/models/results.hpp"

#include <gmock/gmock.h>

#include "db/location.hpp"
#include "db/winners_file.hpp"
#include "tests/db/scratch.hpp"
#include "tests/viewer/emulated.hpp"

namespace gtune::viewer {
namespace {

using namespace testing;

class ResultsFile : public Test {
 protected:
  std::string cause() { return results.view({}).obstacle.value().cause; }
  std::string headline() { return results.view({}).content.summary.value().headline; }

  ScratchFolder folder;
  std::filesystem::path file = folder / "results.db";
  Results results{file};
};

TEST_F(ResultsFile, ThatIsMissingEmptyNewerOrDamagedIsExplainedAndLeftAlone) {
  EXPECT_THAT(cause(), EndsWith("does not exist"));
  EXPECT_EQ(folder.entries(), 0);
  folder.write("results.db", "");
  EXPECT_THAT(cause(), EndsWith("has no runs"));

  const std::string whole = content_of(example_database());
  constexpr std::size_t kLastByteOfUserVersion = 63;
  std::string newer = whole;
  newer[kLastByteOfUserVersion] = 99;
  for (const auto& [content, words] : {std::pair{newer, "newer gtune"},
                                       {whole.substr(0, whole.size() / 3), "damaged"},
                                       {std::string(5000, 'x'), "results.db"}}) {
    folder.write("results.db", content);
    EXPECT_THAT(cause(), HasSubstr(words));
    EXPECT_TRUE(content_of(file) == content);
  }
  folder.write("results.db", whole);
  EXPECT_FALSE(results.view({}).obstacle);
}

TEST_F(ResultsFile, ThatASweepIsWritingFillsIn) {
  Store store = Store::open_for_writing(file);
  const RunId run = store.begin_run(emulated_run());
  EXPECT_THAT(results.view({}).content.notes, ElementsAre(HasSubstr("nothing yet")));
  EXPECT_FALSE(results.is_stale());
  store.add_trial(run, emulated_gpu(), emulated_trial({{"variant", "first"}}, 50));
  EXPECT_TRUE(results.is_stale());
  const TrialList held = results.view({.page = Page::kTrials}).content.trials.value();
  EXPECT_THAT(headline(), StartsWith("Fastest so far: first"));

  const TrialId better = store.add_trial(run, emulated_gpu(), emulated_trial({{"variant", "second"}}, 20));
  store.finish_run(run, {{better, Role::kWinner}}, {{better}});
  EXPECT_THAT(headline(), StartsWith("Fastest: second"));
  EXPECT_THAT(held.index->trials, SizeIs(1));
}

TEST_F(ResultsFile, ThatIsOverwrittenInPlaceIsReadAfresh) {
  for (const char* variant : {"before", "after"}) {
    const std::filesystem::path source = folder / variant;
    {
      Store store = Store::open_for_writing(source);
      store_sweep(store, {emulated_trial({{"variant", variant}}, 50)});
    }
    std::filesystem::copy_file(source, file, std::filesystem::copy_options::overwrite_existing);
    EXPECT_THAT(headline(), HasSubstr(variant));
  }
}

TEST_F(ResultsFile, OfExportedWinnersShowsThemWithNoTuningTime) {
  folder.write("results.db", winners_to_json(read_winners(example_database(), "add")));
  const View view = results.view({.page = Page::kSpace, .device = "NVIDIA H100 80GB HBM3"});
  EXPECT_THAT(view.content.notes, Contains(HasSubstr("only winners")));
  EXPECT_EQ(view.content.charts.back().x.title, "trials measured");
  EXPECT_THAT(headline(), StartsWith("The CPU is fastest"));
}

TEST_F(ResultsFile, OffersEachGpusFamiliesAndTheirRunsLatestFirst) {
  Store store = Store::open_for_writing(file);
  for (const auto& [family, device] :
       {std::pair{"blur", "A"}, {"blur", "A"}, {"sharpen", "A"}, {"blur", "B"}})
    store_sweep(store, {emulated_trial({}, 1, family)}, emulated_run(family, emulated_gpu(device)));
  EXPECT_EQ(results.view({}).catalogue.device, "B");
  const Catalogue catalogue = results.view({.device = "A", .family = "blur"}).catalogue;
  EXPECT_THAT(catalogue.families, ElementsAre("blur", "sharpen"));
  EXPECT_THAT(catalogue.runs, ElementsAre(Field(&RunEntry::id, RunId{2}), Field(&RunEntry::id, RunId{1})));
  EXPECT_EQ(results.request_for("3").run, RunId{3});
  EXPECT_THAT(refusal_of([&] { return results.request_for("nope"); }), HasSubstr("no family or run 'nope'"));
}

}  // namespace
}  // namespace gtune::viewer
