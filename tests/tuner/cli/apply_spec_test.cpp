// `gtune apply` on a spec, held to answers that are worked out here.
#include <cstring>

#include "common/text.hpp"
#include "tests/tuner/frontends/spec/spec_user.hpp"
#include "tuner/images/npy_header.hpp"

namespace gtune {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kBlend = "apply k.toml a.npy w.npy n.npy -o sum.npy -o count.npy";

class ApplySpec : public SpecUser {
 protected:
  /// The inputs are a volume, a constant with one weight for each slice, and an in-out volume.
  ApplySpec() {
    write(R"(__constant__ float weights[8];
             __constant__ int offset[1];
             __global__ void k(double* sum, int* count, const float* a, int slice, int n, int scale) {
               const int i = blockIdx.x * blockDim.x + threadIdx.x;
               if (i >= n) return;
               sum[i] = scale * a[i] * weights[i / slice] + offset[0];
               count[i] += i / slice;
             })",
          R"toml(kernel = 'k'
             sizes = ['8x4x2']
             grid = 'ceil(width * height * depth / BLOCK)'
             block = 'BLOCK'
             arguments = ['sum', 'count', 'a', 'i32(width * height)', 'i32(width * height * depth)', 'i32(scale)']
             settings.scale = 1
             parameters.BLOCK = [32, 64]
             [buffers]
             a = { role = 'in', type = 'f32' }
             weights = { role = 'constant', type = 'f32', size = 8 }
             offset = { role = 'constant', type = 'i32', size = 1, fill = '100' }
             sum = { role = 'out', type = 'f64' }
             count = { role = 'inout', type = 'i32' })toml");
    save<float>("a.npy", "<f4", {3, 4, 5}, [](int i) { return i; });
    save<float>("w.npy", "<f4", {8}, [](int i) { return i + 0.5; });
    save<std::int32_t>("n.npy", "<i4", {3, 4, 5}, [](int i) { return -i; });
  }

  template <class T, class Make>
  void save(const std::string& file, const std::string& dtype, const Shape& shape, const Make& make) const {
    std::vector<T> values;
    for (int i = 0; i < elements_in(shape); ++i) values.push_back(static_cast<T>(make(i)));
    folder().write(file, to_bytes({dtype, false, shape}).append(as_text(std::as_bytes(std::span{values}))));
  }

  template <class T, class Make>
  void expect_array(const std::string& file, const std::string& dtype, const Shape& shape,
                    const Make& make) const {
    save<T>("expected.npy", dtype, shape, make);
    EXPECT_EQ(content_of(folder() / file), content_of(folder() / "expected.npy")) << file;
  }

  void expect_blend(int scale) const {
    const auto slice = [](int i) { return i / 20; };
    expect_array<double>("sum.npy", "<f8", {3, 4, 5},
                         [&](int i) { return scale * i * (slice(i) + 0.5) + 100; });
    expect_array<std::int32_t>("count.npy", "<i4", {3, 4, 5}, [&](int i) { return slice(i) - i; });
  }
};

TEST_F(ApplySpec, RunsTheDefaultsAndThenTheWinnerUntilTheSourceChanges) {
  const Json untuned = json(kBlend);
  EXPECT_EQ(untuned["tuned"], false);
  EXPECT_THAT(untuned["outputs"], ElementsAre("sum.npy", "count.npy"));
  expect_blend(1);

  const Json winner = sweep("--memory device --set BLOCK=64")["best"][0]["config"];
  const Json tuned = json("apply k a.npy w.npy n.npy -o sum.npy -o count.npy --set scale=3");
  EXPECT_EQ(tuned["tuned"], true);
  EXPECT_EQ(tuned["config"]["BLOCK"], winner["BLOCK"]);
  expect_blend(3);

  edit("k.cu", "scale * a[i]", "2 * scale * a[i]");
  EXPECT_THAT(run(kBlend).out, HasSubstr("k 5x4x3 f64 batch=1 scale=1"));
  EXPECT_EQ(json(kBlend)["tuned"], false);
  expect_blend(2);
}

TEST_F(ApplySpec, FlatArraysOfOtherTypesNeedASize) {
  save<double>("a.npy", "<f8", {60}, [](int i) { return i; });
  save<std::int64_t>("n.npy", "<i8", {60}, [](int i) { return -i; });
  EXPECT_THAT(refusal(kBlend), AllOf(HasSubstr("fit both"), HasSubstr("give --size")));
  const Transcript transcript = run(std::string{kBlend} + " --size 5x4x3");
  EXPECT_THAT(transcript.err, HasSubstr("a.npy is converted from f64 to f32")) << transcript;
  expect_blend(1);
  EXPECT_THAT(refusal(std::string{kBlend} + " --size 5x4x2"),
              HasSubstr("'a' has (2, 4, 5) at the size 5x4x2"));
  save<double>("n.npy", "<f8", {60}, [](int /*i*/) { return 0.5; });
  EXPECT_THAT(refusal(std::string{kBlend} + " --size 5x4x3"), HasSubstr("0.5 is not an integer"));
  save<std::int32_t>("n.npy", "<i4", {61}, [](int i) { return i; });
  EXPECT_THAT(refusal(kBlend), HasSubstr("give --size"));
}

TEST_F(ApplySpec, AWinnerDoesNotRunWithOtherTemplateArgumentsThanItWasCheckedWith) {
  write(
      "template <int N> __global__ void k(int* out, const int* in) { const int i = blockIdx.x * blockDim.x + "
      "threadIdx.x; out[i] = in[i] + N; }",
      "kernel = 'k<width>'\nsizes = [128]\ngrid = 'width // B'\nblock = 'B'\narguments = ['out', 'in']\n"
      "parameters.B = { values = [32, 64], default = 32 }\nbuffers.in = { role = 'in', type = 'i32' }\n"
      "buffers.out = { role = 'out', type = 'i32' }");
  sweep("--memory device --set B=64");
  for (const int length : {128, 96}) {
    save<std::int32_t>("in.npy", "<i4", {length}, [](int i) { return i; });
    EXPECT_EQ(json("apply k.toml in.npy -o out.npy")["config"]["B"], length == 128 ? 64 : 32);
    expect_array<std::int32_t>("out.npy", "<i4", {length}, [&](int i) { return i + length; });
  }
}

TEST_F(ApplySpec, AWinnerDoesNotRunWhereItsReferenceWouldNeedOtherTemplateArguments) {
  // STEP=4 drops the tail at a length of 66, and the sweep has no reference for that length.
  write(R"(template <int STEP> __global__ void k(int* out, const int* in, int n) {
             for (int i = 0; i < n / STEP * STEP; ++i) out[i] = in[i] + 1;
           }
           template <int N> __global__ void plain(int* out, const int* in, int) {
             for (int i = 0; i < N; ++i) out[i] = in[i] + 1;
           })",
        R"toml(kernel = 'k<STEP>'
           reference.kernel = 'plain<width>'
           sizes = [64]
           grid = 1
           block = 1
           arguments = ['out', 'in', 'i32(width)']
           parameters.STEP = [1, 4]
           buffers.in = { role = 'in', type = 'i32' }
           buffers.out = { role = 'out', type = 'i32' })toml");
  sweep("--memory device --set STEP=4");
  for (const int length : {64, 66}) {
    save<std::int32_t>("in.npy", "<i4", {length}, [](int i) { return i; });
    EXPECT_EQ(json("apply k.toml in.npy -o out.npy")["config"]["STEP"], length == 64 ? 4 : 1);
    expect_array<std::int32_t>("out.npy", "<i4", {length}, [](int i) { return i + 1; });
  }
}

TEST_F(ApplySpec, ALengthThatNoLaunchReadsMustBeListed) {
  write_modes("out[i] = in[i] + 1;", "[0]");
  save<std::int32_t>("in.npy", "<i4", {3, 4}, [](int i) { return i; });
  EXPECT_THAT(refusal("apply k.toml in.npy -o out.npy --size 4x3"), HasSubstr("no launch reads 'height'"));
  json("apply k.toml in.npy -o out.npy");
  expect_array<std::int32_t>("out.npy", "<i4", {12}, [](int i) { return i + 1; });
}

TEST_F(ApplySpec, TheTransposeExampleGivesTheTransposedShape) {
  copy_examples();
  save<float>("in.npy", "<f4", {3, 4}, [](int i) { return i; });
  json("apply transpose.toml in.npy -o out.npy");
  expect_array<float>("out.npy", "<f4", {4, 3}, [](int i) { return i % 3 * 4 + i / 3; });
  EXPECT_THAT(refusal("apply transpose.toml in.npy -o out.npy --size 3x4"), HasSubstr("has the shape"));
}

TEST_F(ApplySpec, AWinnerDoesNotRunAtASizeWhereItMayBeWrong) {
  write_modes("if (MODE == 0 || i < n / 4 * 4) out[i] = in[i] + 1;", "[0, 1]");
  sweep("--memory device --set MODE=1");
  for (const int length : {12, 13}) {
    save<std::int32_t>("in.npy", "<i4", {length}, [](int i) { return 2 * i; });
    const Json result = json("apply k.toml in.npy -o out.npy");
    EXPECT_EQ(result["config"]["MODE"], length == 12 ? 1 : 0);
    expect_array<std::int32_t>("out.npy", "<i4", {length}, [](int i) { return 2 * i + 1; });
  }
}

TEST_F(ApplySpec, RefusesBeforeItCouldDestroyAFile) {
  folder().write("notes.npy", "not an array");
  const std::string inputs = "apply k.toml a.npy w.npy n.npy -o sum.npy ";
  EXPECT_THAT(refusal(inputs + "-o ./n.npy"), HasSubstr("is an input of this command"));
  EXPECT_THAT(refusal(inputs + "-o notes.npy"), HasSubstr("not a .npy file"));
  EXPECT_THAT(refusal(inputs + "-o k.cu"), HasSubstr("ends in .npy"));
  EXPECT_THAT(refusal(inputs + "-o ./sum.npy"), HasSubstr("named twice"));
  EXPECT_THAT(refusal(inputs), HasSubstr("2 outputs, in this order: sum, count"));
  EXPECT_THAT(refusal("apply k.toml a.npy -o sum.npy"),
              HasSubstr("3 input files, in this order: a, weights, count"));
  EXPECT_THAT(refusal("apply k.toml notes.npy w.npy n.npy -o sum.npy -o count.npy"),
              HasSubstr("not a .npy file"));
  EXPECT_THAT(refusal(std::string{kBlend} + " --cpu"), HasSubstr("only on a GPU"));
  EXPECT_EQ(content_of(folder() / "notes.npy"), "not an array");
  EXPECT_FALSE(std::filesystem::exists(folder() / "sum.npy"));
}

}  // namespace
}  // namespace gtune
