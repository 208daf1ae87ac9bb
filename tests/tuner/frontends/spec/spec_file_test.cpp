#include "tests/tuner/frontends/spec/small_spec.hpp"

#include "tuner/frontends/spec/scope.hpp"
#include "tuner/frontends/spec/spec_family.hpp"

namespace gtune::spec {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

TEST(SpecFile, AMistakeIsToldWithItsLineAndTheNearestName) {
  for (const auto& [line, complaint] : std::initializer_list<std::pair<const char*, const char*>>{
           {"sharedbytes = 1", "'sharedbytes' is no key here; the nearest is 'shared_bytes'"},
           {"constraints.c = 'widht > 1'", "the nearest is 'width'"},
           {"buffers.a = { role = 'input' }", "choose from: in, out, inout, scratch, constant"},
           {"buffers.a = { role = 'in', type = 'flaot' }", "the nearest is 'float'"},
           {"buffers.a = { role = 'in', size = 'TILE' }\nparameters.TILE = [1]", "'TILE' is not known here"},
           {"buffers.a = { role = 'out', fill = 0 }", "'fill' is for a buffer that is 'in'"},
           {"buffers.a = { role = 'in' }\nbuffers.b = { role = 'out', answer = 'b.npy' }",
            "cannot hold for a random 'a'"},
           {"parameters.chunk = [1]", "one of gtune's own names"},
           {"parameters.'a b' = [1]", "is no name"},
           {"parameters.a = []", "has no values"},
           {"parameters.a = [\"1\\n#include <x>\"]", "goes into C++"},
           {"parameters.a = 'range(10**9)'", "at most 65536 items"},
           {"settings.a = 0.5", "write a fraction in 'arguments'"},
           {"name = 'conv'", "try 'my_conv'"},
           {"swap = ['out', 'out']", "pairs a 'scratch' buffer"},
           {"options = [", ""}}) {
    const std::string more = line;
    EXPECT_THAT(refusal_of([&] { return small_spec(more); }),
                AllOf(StartsWith(more.ends_with('[') ? "k.toml:8: " : "k.toml:7: "), HasSubstr(complaint)));
  }
  EXPECT_THAT(refusal_of([] { return small_spec("", "'uot'"); }),
              HasSubstr("k.toml:6: there is no buffer 'uot'; the nearest is 'out'"));
  EXPECT_THAT(refusal_of([] { return small_spec("", "'width'"); }), HasSubstr("as in \"i32(width)\""));
}

TEST(SpecFile, ReadsAsWindowsSavesIt) {
  std::string text = "\xef\xbb\xbf";
  for (const char letter : small_spec("parameters.a = '''\n[1,\n 2]'''").text)
    text += letter == '\n' ? "\r\n" : std::string(1, letter);
  EXPECT_EQ(parse_spec("k.toml", text).parameters.at(0).values.size(), 2);
}

TEST(SpecFile, DeepNestingIsRefused) {
  std::string dotted = "a";
  for (int i = 0; i < 200'000; ++i) dotted += ".a";
  for (const std::string& text : {dotted + " = 1", "a = " + std::string(200'000, '[')})
    EXPECT_THAT(refusal_of([&] { return parse_spec("k.toml", text); }), StartsWith("k.toml"));
  EXPECT_THAT(refusal_of([] { return parse_spec("k.json", std::string(200'000, '[')); }),
              HasSubstr("nested too deeply"));
}

TEST(SpecFile, ANameIsACNameThatNoBuiltInFamilyHas) {
  EXPECT_EQ(family_name_from("my kernel-2"), "my_kernel_2");
  EXPECT_EQ(family_name_from("2d"), "my_2d");
  EXPECT_EQ(family_name_from("reduce"), "my_reduce");
}

TEST(SpecFile, WhatOneConfigurationCannotLaunchIsItsRefusalAlone) {
  const SpecFamily family{small_spec("parameters.n = [1]\nrepeat = '6 // n'", "'out', 'u8(n * 100)'")};
  const auto refusal = [&](std::int64_t n) {
    return family.job(first_workload(family.spec()), {{"n", n}}).refusal;
  };
  EXPECT_EQ(refusal(2), "");
  EXPECT_THAT(refusal(3), HasSubstr("300 does not fit in u8"));
  EXPECT_THAT(refusal(0), HasSubstr("k.toml:8: in \"6 // n\": division by zero"));
  EXPECT_THAT(refusal(7), HasSubstr("nothing is launched"));
}

TEST(SpecFile, ParametersWithoutADefaultTakeTheFirstValidValues) {
  const SpecFamily family{small_spec(
      "parameters = { a = [1, 2, 4], b = { values = [1, 2], default = 2 } }\nconstraints.c = 'a * b >= 4'")};
  EXPECT_EQ(gtune::to_text(family.baseline({})), "variant=k a=2 b=2");
}

}  // namespace
}  // namespace gtune::spec
