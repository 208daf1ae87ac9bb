// Spaces that are too large to list, and whose valid points are too rare to sample.
#include <fmt/format.h>

#include <set>

#include "kernels/enumeration/parameter_group.hpp"
#include "tests/tuner/frontends/spec/small_spec.hpp"
#include "tuner/frontends/spec/scope.hpp"
#include "tuner/frontends/spec/spec_family.hpp"
#include "tuner/frontends/spec/spec_space.hpp"

namespace gtune::spec {
namespace {

/// Each of the one-letter parameters takes these values.
std::string parameters(std::string_view letters, const std::string& values) {
  std::string text;
  for (const char letter : letters) text += fmt::format("parameters.{} = '{}'\n", letter, values);
  return text;
}

Enumeration checked_space(const std::string& text) {
  const SpecFamily family{small_spec(text)};
  const Workload workload = first_workload(family.spec());
  Enumeration space = family.configurations(workload, {DeviceKind::kGpu}, {}, {200, 1});
  EXPECT_EQ(std::set<Config>(space.valid.begin(), space.valid.end()).size(), space.valid.size());
  for (const Config& config : space.valid) EXPECT_EQ(family.job(workload, config).refusal, "");
  return space;
}

TEST(SparseSpace, IsCountedExactlyAndSampled) {
  for (const auto& [text, count] : std::vector<std::pair<std::string, std::int64_t>>{
           {parameters("abcdefghjklm", "range(1, 11)") + "constraints.c = 'a*b*c*d*e*f*g*h*j*k*l*m == 1024'",
            209'352},
           {parameters("abcdefghj", "range(1, 33)") + "constraints = { m = 'a*b*c == 128', n = 'd*e*f == "
                                                      "128', k = 'g*h*j == 64', t = '64 <= b*e*h <= 1024' }",
            10'411},
           // The ways to share 6 among 8 places, and at most 6 among them: C(13, 7) and C(14, 8).
           {parameters("abcdefgh", "range(100)") + "constraints.c = 'h+a+g+b+f+c+e+d == 6'", 1716},
           {parameters("abcdefgh", "range(100)") + "constraints.c = 'sum([a,b,c,d,e,f,g,h]) == 6'", 1716},
           {parameters("abcdefgh", "range(100)") + "constraints.c = 'max(a,b,c,d,e,f,g,h) < 2'", 256},
           {parameters("abcdefgh", "range(1, 101)") + "constraints.c = '64 % (a*b*c*d*e*f*g*h) == 0'",
            3003}}) {
    const Enumeration space = checked_space(text);
    EXPECT_EQ(space.count, count) << text;
    EXPECT_FALSE(space.is_estimate);
    EXPECT_EQ(space.valid.size(), 200);
  }
}

TEST(SparseSpace, ThatCannotBeCountedGetsAnIntervalAndKeepsItsValidDefaults) {
  // Only one point is valid, and nothing short of all its values tells.
  const Enumeration space = checked_space(parameters("abcdefghjklm", "range(10)") +
                                          "constraints.c = 'not any([a,b,c,d,e,f,g,h,j,k,l,m])'");
  EXPECT_TRUE(space.is_estimate);
  EXPECT_EQ(space.count_low, 1);
  EXPECT_GT(space.count_high, 1);
  EXPECT_EQ(space.valid.size(), 1);
}

std::string random_expression(std::mt19937& random, int depth) {
  if (depth == 0)
    return random() % 4 == 0 ? std::to_string(random() % 13) : std::string(1, "abcd"[random() % 4]);
  const std::array forms{"({} + {})",
                         "({} * {})",
                         "({} + {})",
                         "({} * {})",
                         "({} - {})",
                         "({} // {})",
                         "({} % {})",
                         "({} / {})",
                         "({} == {})",
                         "({} != {})",
                         "({} < {})",
                         "({} >= {})",
                         "(1 <= {} <= {})",
                         "({} and {})",
                         "({} or not {})",
                         "max({}, {})",
                         "min([{}, {}])",
                         "sum([{}, {}])",
                         "sum([x * {} for x in [1, {}]])"};
  const std::string left = random_expression(random, static_cast<int>(random() % depth));
  const std::string right = random_expression(random, depth - 1);
  const char* form = forms.at(random() % forms.size());
  return random() % 2 == 0 ? fmt::format(fmt::runtime(form), left, right)
                           : fmt::format(fmt::runtime(form), right, left);
}

TEST(SparseSpace, MergingFindsWhatTryingEveryPointDoes) {
  std::mt19937 random{1};
  const std::array lists{"[1, 2, 3, 4]", "[2, 4, 6, 12]", "[-3, 0, 1, 6]", "[0.1, 1, 2, 0.7]"};
  const std::array comparisons{"==", "<=", ">", "%"};
  for (int round = 0; round < 1000; ++round) {
    std::string text;
    for (const char* letter : {"a", "b", "c", "d"})
      text += parameters(letter, lists.at(random() % lists.size()));
    const std::string left = random_expression(random, 3);
    const std::string right = random_expression(random, static_cast<int>(random() % 2));
    text +=
        fmt::format("constraints.c = '{} {} {}'", left, comparisons.at(random() % comparisons.size()), right);
    const Spec spec = small_spec(text);
    Frame frame = frame_of(spec, first_workload(spec));
    Group group;
    for (std::size_t i = 0; i < 4; ++i) group.push_back({i, 4, Point{1} << (2 * i)});
    group.back().rules = {0};
    std::vector<Point> expected;
    for (Point point = 0; point < 256; ++point) {
      for (std::size_t i = 0; i < 4; ++i)
        frame.values[slot_of_parameter(spec, i)] = spec.parameters[i].values[point / group[i].stride % 4];
      if (spec.constraints[0].test.holds(frame)) expected.push_back(point);
    }

    GroupCount found = count_by_merging(*space_of(spec, frame, {}), group, {256}).value();

    std::ranges::sort(found.points);
    ASSERT_EQ(found.points, expected) << text;
    ASSERT_EQ(found.count + found.rejected[0], 256) << text;
  }
}

}  // namespace
}  // namespace gtune::spec
