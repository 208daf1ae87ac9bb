// A stored winner does not change what apply computes.
#include <cmath>

#include "common/text.hpp"
#include "tests/tuner/gpu/on_gpu.hpp"
#include "tests/tuner/support/noise.hpp"

namespace gtune {
namespace {

TEST_F(OnGpu, AnFftWinnerRunsOnOrdinaryDataAndLeavesTheRestToTheDefault) {
  const std::string filter = " --set filter=random:31x31";
  const Image clean = noise_image(200, 120, 1, ElementType::kF32);
  write_image(clean, folder() / "clean.npy");
  sweep(
      "conv --size 200x120 --precision f32 --batch 1 --memory device --no-counters --budget 2 --set "
      "variant=fft" +
      filter);

  EXPECT_EQ(json("apply conv clean.npy -o out.npy --gpu 0" + filter).at("config").at("variant"), "fft");

  for (const double outlier : {std::nan(""), HUGE_VAL, 1e20}) {
    Image image = clean;
    set_element(image.pixels.data(), ElementType::kF32, 12'100, outlier);
    write_image(image, folder() / "odd.npy");
    EXPECT_EQ(json("apply conv odd.npy -o gpu.npy --gpu 0" + filter).at("tuned"), false);
    json("apply conv odd.npy -o cpu.npy --cpu" + filter);
    folder().write("frames.raw", std::string{as_text(clean.pixels)}.append(as_text(image.pixels)));
    const Transcript stream = run("apply conv - --size 200x120 --precision f32 --gpu 0 <frames.raw" + filter);
    ASSERT_EQ(stream.status, 0) << stream.err;

    const Bytes on_gpu = read_image(folder() / "gpu.npy").pixels;
    const Bytes on_cpu = read_image(folder() / "cpu.npy").pixels;
    EXPECT_TRUE(stream.out.substr(on_gpu.size()) == as_text(on_gpu)) << outlier;
    for (std::size_t i = 0; i < on_gpu.size() / sizeof(float); ++i) {
      ASSERT_THAT(element_at(on_gpu.data(), ElementType::kF32, i),
                  testing::NanSensitiveDoubleEq(element_at(on_cpu.data(), ElementType::kF32, i)))
          << outlier << " at " << i;
    }
  }
}

}  // namespace
}  // namespace gtune
