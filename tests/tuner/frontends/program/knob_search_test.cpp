#include "tuner/frontends/program/knob_search.hpp"

#include <gmock/gmock.h>

namespace gtune::program {
namespace {

using Times = std::function<std::optional<KernelTimes>(const Changes&)>;

bool has(const Changes& changes, const std::string& knob, const Value& value) {
  return changes.contains(knob) && changes.at(knob) == value;
}

KnobSearch searched(const Times& times) {
  std::vector<Knob> knobs{{"TILE", KnobKind::kConstant, 0, 16, {32, 8}}};
  for (const std::size_t kernel : {0U, 1U}) {
    const std::string name(1, static_cast<char>('a' + kernel));
    knobs.insert(knobs.end(), {{name + "_coarsen", KnobKind::kCoarsen, kernel, "none", {"x4", "x2", "x8"}},
                               {name + "_restrict", KnobKind::kRestrict, kernel, 0, {1}},
                               {name + "_unroll", KnobKind::kUnroll, kernel, 0, {8, 2, 16, 4, 32, 1}}});
  }
  KnobSearch search{knobs, times({}).value()};
  std::set<Changes> proposed;
  for (const std::size_t count : {28U, 16U, 16U}) {
    for (const Changes& changes : search.propose(count)) {
      EXPECT_TRUE(proposed.insert(changes).second) << to_text(changes);
      search.report(changes, times(changes));
    }
  }
  return search;
}

KernelTimes both(double a_us, double b_us) { return {a_us + b_us, {a_us, b_us}}; }

TEST(KnobSearch, FindsChangesThatHelpOnlyTogetherAndLeavesOutThoseThatDoNotPay) {
  const KnobSearch search = searched([](const Changes& changes) {
    const double coarsened = !has(changes, "a_coarsen", "x2") ? 1 : has(changes, "a_restrict", 1) ? 0.6 : 0.9;
    return both(100 * coarsened * (has(changes, "TILE", 32) ? 0.8 : 1),
                has(changes, "b_unroll", 4) ? 2.7 : 3);
  });
  EXPECT_EQ(to_text(search.finalists().front().changes), "TILE=32 a_coarsen=x2 a_restrict=1");
}

TEST(KnobSearch, AValueIsNotLostBecauseAnotherKernelFailedInItsTrial) {
  const KnobSearch search = searched([](const Changes& changes) -> std::optional<KernelTimes> {
    if (changes.contains("a_coarsen")) return std::nullopt;
    return both(has(changes, "a_unroll", 2) ? 50 : 100, has(changes, "b_coarsen", "x8") ? 50 : 100);
  });
  EXPECT_EQ(to_text(search.finalists().front().changes), "a_unroll=2 b_coarsen=x8");
}

TEST(KnobSearch, AConstantThatALaterChangeMakesNeedlessIsDropped) {
  const Times times = [](const Changes& changes) {
    return both(has(changes, "a_unroll", 8) ? (has(changes, "a_restrict", 1) ? 40 : 60)
                : has(changes, "TILE", 32)  ? 80
                                            : 100,
                1);
  };
  KnobSearch search = searched(times);
  for (const Changes& changes : search.propose_simpler(6)) search.report(changes, times(changes));
  EXPECT_EQ(to_text(search.finalists().front().changes), "a_restrict=1 a_unroll=8");
}

TEST(KnobSearch, AForbiddenKnobIsInNoFinalist) {
  KnobSearch search = searched([](const Changes& changes) {
    return both(has(changes, "a_restrict", 1) ? 50 : 100, has(changes, "b_unroll", 8) ? 50 : 100);
  });
  search.forbid("a_restrict");
  EXPECT_EQ(to_text(search.finalists().front().changes), "b_unroll=8");
}

}  // namespace
}  // namespace gtune::program
