#include "tuner/frontends/program/result_check.hpp"

#include "common/hash.hpp"
#include "common/text.hpp"
#include "tests/db/scratch.hpp"

namespace gtune::program {
namespace {

using testing::HasSubstr;

template <class Real>
SurveyedRun run_with(const std::vector<Real>& values) {
  SurveyedRun run{std::make_unique<PrivateFolder>()};
  const std::string_view bytes = as_text(std::as_bytes(std::span{values}));
  write_file_atomically(
      run.folder().file_of(run.survey.downloads.emplace_back(Download{hash_text(bytes), std::ssize(bytes)})),
      bytes);
  return run;
}

TEST(ResultCheck, SteadyResultsMustBeBitIdentical) {
  const SurveyedRun original = run_with<float>({1, 0});
  const ResultCheck check{{&original, &original}, false};
  EXPECT_EQ(check.judge(run_with<float>({1, 0})).status, Status::kOk);
  EXPECT_EQ(check.judge(run_with<float>({1.0000001F, 0})).status, Status::kWrongResult);
  EXPECT_EQ(check.judge(run_with<float>({1, -0.0F})).status, Status::kWrongResult);
  EXPECT_THAT(check.judge(run_with<float>({1})).reason, HasSubstr("number or size"));
}

template <class Real>
void expect_scatter_to_bound_errors(Real noise) {
  const SurveyedRun first = run_with<Real>({1000, Real{1} / 3000});
  const SurveyedRun second = run_with<Real>({1000 * (1 + noise), Real{1} / 3000 * (1 + noise)});
  const ResultCheck check{{&first, &second}, false};
  EXPECT_EQ(check.judge(run_with<Real>({1000 * (1 - noise), Real{1} / 3000})).status, Status::kOk);
  EXPECT_EQ(check.judge(run_with<Real>({1000 * (1 + 9 * noise), Real{1} / 3000})).status,
            Status::kWrongResult);
  EXPECT_EQ(check.judge(run_with<Real>({1000, Real{1} / 3000 * (1 + 99 * noise)})).status,
            Status::kWrongResult);
  EXPECT_EQ(check.judge(run_with<Real>({1000, std::numeric_limits<Real>::quiet_NaN()})).status,
            Status::kWrongResult);
}

TEST(ResultCheck, VaryingResultsMustStayWithinTheirScatterAlsoInSmallElements) {
  expect_scatter_to_bound_errors(1e-6F);
  expect_scatter_to_bound_errors(1e-14);
}

TEST(ResultCheck, RandomResultsNeedTheUsersCheckWhichCannotShrinkTheProblem) {
  const SurveyedRun first = run_with<float>({1, 2});
  const SurveyedRun second = run_with<float>({3, 9});
  EXPECT_THAT(refusal_of([&] {
                return ResultCheck{{&first, &second}, false};
              }),
              HasSubstr("by more than rounding"));
  const ResultCheck check{{&first, &second}, true};
  EXPECT_EQ(check.judge(run_with<float>({5, 5})).status, Status::kOk);
  EXPECT_EQ(check.judge(run_with<float>({5})).status, Status::kWrongResult);
}

TEST(ResultCheck, TheErrorOfFastMathIsAShareOfTheLargestValue) {
  const SurveyedRun original = run_with<float>({1024, 8});
  const ResultCheck check{{&original}, false};
  const ResultError error = check.error_of(run_with<float>({1024, 8.0078125F})).value();
  EXPECT_EQ(error.largest, 0.0078125 / 1024);
  EXPECT_EQ(error.changed_share, 1.0 / 8);
  EXPECT_EQ(check.error_of(run_with<float>({1024, -8})).value().largest, std::nullopt);
}

}  // namespace
}  // namespace gtune::program
