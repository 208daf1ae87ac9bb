// Sizes of any number of axes, and the element types beyond real numbers.
#include "tests/tuner/frontends/spec/spec_user.hpp"

#include <complex>

#include "common/text.hpp"

namespace gtune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class SpecAxes : public SpecUser {
 protected:
  /// With SKIP=1 it leaves out the last plane of a volume whose depth is odd.
  void write_volume(const std::string& sizes) const {
    write(R"(__global__ void k(float* out, const float* in, int plane, int depth) {
               const int i = blockIdx.x * blockDim.x + threadIdx.x, z = blockIdx.y;
               if (i < plane && !(SKIP && z == depth - 1 && depth % 2)) out[z * plane + i] = in[z * plane + i] + z;
             })",
          sizes + R"toml(
          kernel = 'k'
          grid = ['ceil(width * height / 32)', 'depth']
          block = 32
          arguments = ['out', 'in', 'i32(width * height)', 'i32(depth)']
          parameters.SKIP = { values = [0, 1], default = 0 }
          constraints.shallow = 'depth + SKIP < 100'
          buffers.in.role = 'in'
          buffers.out.role = 'out')toml");
  }
};

TEST_F(SpecAxes, SizesThatDifferOnlyInDepthAreKeptApart) {
  write_volume("sizes = ['8x4x6']");
  const Json report = sweep("--memory device --size 8x4x6,8x4x3");

  EXPECT_THAT(query("SELECT DISTINCT width, height, depth, axes, input_bytes FROM v_winners ORDER BY depth"),
              ElementsAre(R"(8|4|3|{"width":8,"height":4,"depth":3}|384)",
                          R"(8|4|6|{"width":8,"height":4,"depth":6}|768)"));
  EXPECT_THAT(query("SELECT DISTINCT depth, json_extract(config, '$.SKIP') FROM v_trials WHERE status = "
                    "'wrong-result'"),
              ElementsAre("3|1"));
  json("export k.toml -o winners.json");
  EXPECT_THAT(run("best k.toml --db winners.json").out,
              testing::AllOf(HasSubstr("8x4x6"), HasSubstr("8x4x3")));
}

TEST_F(SpecAxes, AWinnerIsCheckedAtOtherDepths) {
  write_volume("sizes = ['8x4x6']");
  EXPECT_THAT(sweep("--memory device --set SKIP=1 --objective kernel")["best"], testing::Not(IsEmpty()));
  EXPECT_THAT(query("SELECT count(*) > 0 FROM verifications, json_each(record, '$.sizes') "
                    "WHERE json_extract(value, '$.workload.axes[2].length') % 2 = 1"),
              ElementsAre("1"));
}

TEST_F(SpecAxes, AnExpressionMayReadTheDepthThoughNoListedSizeHasOne) {
  write_volume("sizes = ['8x4']");
  sweep("--memory device --size 8x4x2 --set SKIP=0");
  EXPECT_THAT(query("SELECT DISTINCT depth, input_bytes FROM v_trials"), ElementsAre("2|256"));
}

TEST_F(SpecAxes, ASizeWithMoreLengthsThanAxesIsRefused) {
  write_modes("out[i] = in[i];", "[0]");
  EXPECT_THAT(refusal("sweep k.toml --size 8x4x2"), HasSubstr("the width and the height"));
  EXPECT_THAT(refusal("sweep smooth --size 8x4x2"), HasSubstr("the width and the height"));
  write_volume("sizes = ['8x4x2x2']");
  EXPECT_THAT(refusal("sweep k.toml"), HasSubstr("name them all in 'axes'"));
}

TEST_F(SpecAxes, NamedAxesShapeComplexAndBoolBuffers) {
  write(R"(__global__ void k(float2* out, const float2* in, const bool* keep, int m, int n) {
             const int i = blockIdx.x * m + threadIdx.x;
             out[i] = keep[blockIdx.x % n] ? float2{-in[i].y, FORGET ? 0 : in[i].x} : float2{0, 0};
           })",
        R"toml(kernel = 'k'
           axes = ['m', 'n', 'p', 'q']
           sizes = ['5x4x3x2']
           grid = 'n * p * q'
           block = 'm'
           arguments = ['out', 'in', 'keep', 'i32(m)', 'i32(n)']
           parameters.FORGET = { values = [0, 1], default = 0 }
           buffers.in = { role = 'in', type = 'c64', file = 'in.bin' }
           buffers.keep = { role = 'in', type = 'bool', shape = ['n'], fill = 'i % 2' }
           buffers.out = { role = 'out', type = 'c64', shape = ['m', 'n * p', 'q'], answer = 'out.bin' })toml");
  std::vector<std::complex<float>> in;
  std::vector<std::complex<float>> out;
  for (int i = 0; i < 120; ++i) {
    in.emplace_back(i + 1, -2 * i);
    out.push_back(in.back() * std::complex<float>(0, static_cast<float>(i / 5 % 2)));
  }
  folder().write("in.bin", as_text(std::as_bytes(std::span{in})));
  folder().write("out.bin", as_text(std::as_bytes(std::span{out})));
  sweep();

  EXPECT_THAT(statuses("FORGET"), ElementsAre("0|ok", "1|wrong-result"));
  EXPECT_THAT(query("SELECT DISTINCT axes, input_bytes FROM v_trials"),
              ElementsAre(R"({"m":5,"n":4,"p":3,"q":2}|964)"));
}

TEST_F(SpecAxes, ASpecInUtf16AndASourceInLatin1OrGbkAreRead) {
  write_modes(
      "out[i] = in[i] + 1;  // Gr\xf6\xdf"
      "e, \xbf\xe9\xb4\xf3\xd0\xa1",
      "[0]");
  std::string wide = "\xff\xfe";
  for (const char letter : content_of(folder() / "k.toml")) wide += std::string{letter, '\0'};
  folder().write("k.toml", wide);
  sweep();
  EXPECT_THAT(statuses(), ElementsAre("0|ok"));
}

}  // namespace
}  // namespace gtune
