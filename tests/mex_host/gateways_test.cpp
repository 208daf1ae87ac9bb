// Drives the MEX files of all families, on a card if there is one, and holds them against the references.
#include <gmock/gmock.h>

#include <cstring>

#include "kernels/built_in.hpp"
#include "kernels/dataset.hpp"
#include "tests/mex_host/host.hpp"
#include "tuner/sweep/workloads.hpp"

namespace gtune {
namespace {

using mex_host::call;
using mex_host::number;
using mex_host::text;

/// The MEX call, and the same in gtune's settings.
struct Case {
  std::string family;
  std::vector<mxArray> arguments;
  std::map<std::string, std::vector<Value>> settings;
};

std::vector<Case> cases() {
  // Column after column of a 3-by-2 matrix.
  const std::array taps{0.1, 0.2, 0.05, 0.3, 0.15, 0.125};
  const mxArray filter = mex_host::array(mxDOUBLE_CLASS, {3, 2}, std::as_bytes(std::span{taps}));
  const std::vector<Value> rows{"[0.1 0.2 0.05; 0.3 0.15 0.125]"};
  return {{"smooth", {}, {}},
          {"smooth", {number(3), text("matlab")}, {{"rounds", {3}}, {"arithmetic", {"matlab"}}}},
          {"conv", {filter, text("symmetric")}, {{"filter", rows}, {"border", {"symmetric"}}}},
          {"reduce", {}, {}},
          {"reduce", {text("max")}, {{"op", {"max"}}}},
          {"histogram", {}, {}},
          {"add", {}, {}},
          {"enhance", {}, {}},
          {"enhance",
           {number(2), number(0.5), filter},
           {{"rounds", {2}}, {"curve", {"gamma:0.5"}}, {"filter", rows}}}};
}

void check(const Case& given, const Family& family, const Workload& workload) {
  SCOPED_TRACE(to_text(workload));
  const Dataset dataset = with_answers(
      family, workload, inputs_of(family.signature(workload), random_pattern(), workload.batch, 1));
  constexpr std::array kClasses{mxUINT8_CLASS, mxUNKNOWN_CLASS, mxSINGLE_CLASS, mxDOUBLE_CLASS};
  const std::vector<std::int64_t> sides{workload.width, workload.height, workload.batch};
  for (const bool by_handle : {false, true}) {
    std::vector<mxArray> arguments;
    for (const Bytes& input : dataset.inputs) {
      const mxArray image = mex_host::array(kClasses.at(static_cast<std::size_t>(workload.precision)),
                                            {sides.begin(), sides.end()}, input);
      arguments.push_back(by_handle ? call("gtune_mex", {text("upload"), image}) : image);
    }
    arguments.insert(arguments.end(), given.arguments.begin(), given.arguments.end());
    mxArray out = call(given.family + "_mex", arguments);
    if (by_handle) out = call("gtune_mex", {text("download"), out});
    ASSERT_EQ(out.bytes, dataset.expected[0].size());
    EXPECT_EQ(compare({out.data.get(), out.bytes}, dataset, 0).mismatches, 0) << "by handle: " << by_handle;
  }
}

class Gateways : public testing::Test {
 protected:
  void SetUp() override {
    if (std::getenv("GTUNE_MEX_FOLDER") == nullptr)
      GTEST_SKIP() << "needs GTUNE_MEX_FOLDER; tests/mex_host/run sets it";
  }
  void TearDown() override { mex_host::clear(); }
};

TEST_F(Gateways, AgreeWithTheReferencesOnArraysAndOnHandles) {
  const mxArray device = call("gtune_mex", {text("device")});
  std::cout << "On " << std::string_view{static_cast<const char*>(mxGetData(&device)), device.bytes} << '\n';
  for (const Case& given : cases()) {
    const Family& family = find_family(built_in_families(), given.family);
    std::vector<Precision> precisions = family.precisions();
    std::erase(precisions, Precision::kF16);
    for (const Workload& workload : combine(family, {{{203, 101}}, given.settings, precisions, {3}}))
      check(given, family, workload);
    check(given, family, combine(family, {{{1080, 1920}}, given.settings, {Precision::kU8}, {1}}).front());
  }
}

TEST_F(Gateways, AChainOfHandlesGivesWhatArraysDoAndOutlivesAClear) {
  const mxArray image = mex_host::array(mxUINT8_CLASS, {1080, 1920},
                                        random_elements(Precision::kU8, std::size_t{1080} * 1920, 1));
  mxArray on_host = image;
  mxArray handle = call("gtune_mex", {text("upload"), image});
  for (int turn = 0; turn < 12; ++turn) {
    if (turn == 6) mex_host::clear();
    for (mxArray* x : {&on_host, &handle})
      *x = call("enhance_mex", {call("add_mex", {call("smooth_mex", {*x, number(2)}), image}), number(1)});
  }
  const mxArray held = call("gtune_mex", {text("memory")});
  EXPECT_EQ(mxGetScalar(&held), static_cast<double>(image.bytes));
  const mxArray out = call("gtune_mex", {text("download"), handle});
  EXPECT_EQ(std::memcmp(out.data.get(), on_host.data.get(), image.bytes), 0);
}

TEST_F(Gateways, MemoryThatCannotBeHadIsAnErrorAndTheNextCallWorks) {
  const std::array sides{1e7, 1e7};
  const mxArray huge = mex_host::array(mxDOUBLE_CLASS, {1, 2}, std::as_bytes(std::span{sides}));
  EXPECT_THAT(
      [&] {
        call("gtune_mex", {text("allocate"), huge, text("double")});
      },
      testing::ThrowsMessage<mex_host::Raised>(testing::StartsWith("gtune:memory")));
  const mxArray sum =
      call("gtune_mex", {text("download"), call("reduce_mex", {call("gtune_mex", {text("upload"), huge})})});
  EXPECT_EQ(mxGetScalar(&sum), 2e7);
}

}  // namespace
}  // namespace gtune
