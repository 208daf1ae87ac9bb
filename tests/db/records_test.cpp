#include <gmock/gmock.h>

#include <set>

#include "common/clock.hpp"
#include "common/hash.hpp"
#include "common/symbol_names.hpp"
#include "db/records/json_support.hpp"
#include "tests/db/examples.hpp"

namespace gtune {
namespace {

struct Message {
  Role role{};
  std::optional<Measurement> result;
  Config config;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Message, role, result, config)

TEST(ShortName, DropsWhatTellsLeastUntilItFits) {
  EXPECT_EQ(short_name("void ns::(anonymous namespace)::blur<3, float>(float*, void (*)(int))"),
            "ns::blur<3, float>");
  EXPECT_EQ(short_name("std::enable_if<!(false), void>::type gemvx::kernel<int>(int)"), "gemvx::kernel<int>");
  EXPECT_EQ(short_name("plain_c_kernel"), "plain_c_kernel");
  const char* const wrapped =
      "void at::native::each<4, at::native::FillFunctor<float>, std::array<char*, 1ul> >(int)";
  EXPECT_EQ(short_name(wrapped, 62), "at::native::each<4, FillFunctor<float>, array<char*, 1ul> >");
  EXPECT_EQ(short_name(wrapped, 32), "each<4, FillFunctor<...>, ...>");
  EXPECT_EQ(short_name(wrapped, 0), "at::native::each<...>");
}

TEST(ShortName, KeepsWhatTellsKernelsApart) {
  const auto elementwise = [](const std::string& functor) {
    return "void at::native::vectorized_elementwise_kernel<4, at::native::" + functor +
           ", std::array<char*, 3ul> >(int)";
  };
  const std::vector<std::string> names =
      distinct_names({elementwise("CUDAFunctor_add<float>"), elementwise("CUDAFunctor_add<double>"),
                      elementwise("FillFunctor<float>"), "blur(float*)", "blur(double*)"},
                     30);
  EXPECT_EQ(std::set(names.begin(), names.end()).size(), 5);
  EXPECT_THAT(names.at(2), testing::HasSubstr("Fill"));
}

TEST(ParametersOf, SplitsOnlyAtTheOutermostCommas) {
  EXPECT_THAT(parameters_of("void blur<3, 4>(float const*, Pair<int, int>, void (*)(int, int))"),
              testing::ElementsAre("float const*", "Pair<int, int>", "void (*)(int, int)"));
  EXPECT_THAT(parameters_of("plain_c_kernel"), testing::IsEmpty());
}

TEST(RecordsJson, RoundTripsThroughText) {
  const std::string trial = describe(DeviceTrial{example_gpu(), example_trial()});
  EXPECT_EQ(describe(Json::parse(trial).get<DeviceTrial>()), trial);
  EXPECT_EQ(describe(Json::parse(describe(example_trace())).get<Trace>()), describe(example_trace()));
  EXPECT_EQ(describe(Json::parse(describe(example_split())).get<TimeBreakdown>()), describe(example_split()));
}

TEST(RecordsJson, WritesEnumsByNameAndAbsentValuesAsNull) {
  const Message message{Role::kModeWinner, std::nullopt, {{"a", 7}, {"b", "7"}}};
  EXPECT_EQ(Json(message).dump(), R"({"config":{"a":7,"b":"7"},"result":null,"role":"mode-winner"})");
  EXPECT_EQ(Json(message).get<Message>().config, message.config);
  EXPECT_EQ(to_json_object({}).dump(), "{}");
}

TEST(RecordsJson, RefusesUnknownNamesAndValuesThatWouldChange) {
  EXPECT_THROW(Json("f128").get<ElementType>(), std::invalid_argument);
  for (const char* text : {R"({"a":1.5})", R"({"a":9223372036854775808})", R"({"a":[1]})"}) {
    EXPECT_THROW(Json::parse(text).get<Values>(), std::invalid_argument) << text;
  }
}

TEST(Hash, IsXxh3With128Bits) {
  EXPECT_EQ(hash_text(""), "99aa06d3014798d86001c324468d497f");
  EXPECT_NE(hash_text(std::string{"a\0b", 3}), hash_text(std::string{"a\0c", 3}));
}

TEST(Clock, GivesIso8601) {
  EXPECT_THAT(utc_now(), testing::MatchesRegex("[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z"));
}

}  // namespace
}  // namespace gtune
