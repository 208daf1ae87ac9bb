#include <stb_image.h>
#include <stb_image_write.h>
#include <zlib.h>

#include <algorithm>
#include <array>

#include "tests/tuner/images/image_files.hpp"

namespace gtune {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using Pictures = ImageFiles;

std::string little(std::uint32_t value) { return bytes_of<std::uint32_t>({value}); }

std::string big(std::uint32_t value) {
  const std::string bytes = little(value);
  return {bytes.rbegin(), bytes.rend()};
}

std::string chunk(const std::string& type, const std::string& data) {
  const std::string body = type + data;
  return big(data.size()) + body + big(crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

enum PngColour : std::uint8_t { kGrey = 0, kRgb = 2, kPalette = 3, kGreyAlpha = 4, kRgba = 6 };

/// Each of `rows` starts with its filter, 0.
std::string png(std::uint32_t width, std::uint32_t height, std::uint8_t bits, PngColour colour,
                const std::vector<std::uint8_t>& rows, const std::string& chunks = "",
                bool interlaced = false) {
  uLongf size = compressBound(rows.size());
  std::string deflated(size, '\0');
  compress(reinterpret_cast<Bytef*>(deflated.data()), &size, rows.data(), rows.size());
  return "\x89PNG\r\n\x1a\n" +
         chunk("IHDR", big(width) + big(height) + bytes_of({bits, colour, 0, 0, interlaced})) + chunks +
         chunk("IDAT", deflated.substr(0, size)) + chunk("IEND", "");
}

std::string bmp(int width, int height, unsigned bits, const std::string& palette, const std::string& rows,
                unsigned compression = 0) {
  const std::size_t offset = 54 + palette.size();
  return "BM" + little(offset + rows.size()) + little(0) + little(offset) + little(40) + little(width) +
         little(height) + little(1 | bits << 16U) + little(compression) + std::string(20, '\0') + palette +
         rows;
}

/// 3x2 flat blocks of 8x8, of brightness 0, 50, 100 above 150, 200, 250.
std::string jpeg() {
  std::vector<std::uint8_t> samples;
  for (int row = 0; row < 16; ++row) {
    for (int column = 0; column < 24; ++column) samples.push_back(50 * (row / 8 * 3 + column / 8));
  }
  std::string bytes;
  const auto append = [](void* text, void* data, int size) {
    static_cast<std::string*>(text)->append(static_cast<const char*>(data), size);
  };
  stbi_write_jpg_to_func(append, &bytes, 24, 16, 1, samples.data(), 100);
  return bytes;
}

/// The first plane's blocks by their brightness, as "012/345/".
std::string blocks_of(const Image& image) {
  std::string text;
  for (std::int64_t row = 4; row < image.height; row += 8, text += '/') {
    for (std::int64_t column = 4; column < image.width; column += 8) {
      text += std::to_string((static_cast<int>(image.pixels[row * image.width + column]) + 25) / 50);
    }
  }
  return text;
}

TEST_F(Pictures, PngChannelsBecomePlanesAndComeBack) {
  const Image colour = read(png(2, 1, 8, kRgba, {0, 1, 2, 3, 4, 5, 6, 7, 8}));
  EXPECT_EQ(shape_of(colour), "2x1x4 u8");
  EXPECT_THAT(samples_of(colour), ElementsAre(1, 5, 2, 6, 3, 7, 4, 8));
  for (const Image& image :
       {colour, read(png(1, 2, 8, kGrey, {0, 1, 0, 2})), read(png(1, 1, 8, kRgb, {0, 7, 7, 7})),
        read(png(1, 1, 16, kGreyAlpha, {0, 1, 2, 3, 4}))}) {
    const Image again = read(written(image, ".png"));
    EXPECT_EQ(shape_of(again), shape_of(image));
    EXPECT_EQ(again.pixels, image.pixels);
  }
}

TEST_F(Pictures, SixteenBitPngKeepsItsValuesWhateverItsGamma) {
  const Image image = read(png(2, 1, 16, kGrey, {0, 1, 2, 255, 255}, chunk("gAMA", big(45455))));
  EXPECT_THAT(samples_of<float>(image), ElementsAre(258, 65535));

  write_image(image, folder / "out.png");
  int ignored = 0;
  stbi_us* samples = stbi_load_16((folder / "out.png").c_str(), &ignored, &ignored, &ignored, 1);
  ASSERT_NE(samples, nullptr);
  EXPECT_THAT(std::vector(samples, samples + 2), ElementsAre(258, 65535));
  stbi_image_free(samples);
}

TEST_F(Pictures, PngPalettesLowDepthsAndInterlacingAreExpanded) {
  EXPECT_THAT(samples_of(read(png(2, 1, 8, kPalette, {0, 1, 0}, chunk("PLTE", "abcdef")))),
              ElementsAre('d', 'a', 'e', 'b', 'f', 'c'));
  EXPECT_THAT(
      samples_of(read(png(2, 1, 8, kPalette, {0, 1, 0}, chunk("PLTE", "aaabbb") + chunk("tRNS", "t")))),
      ElementsAre('b', 'a', 255, 't'));
  EXPECT_THAT(samples_of(read(png(2, 1, 1, kGrey, {0, 0x80}))), ElementsAre(255, 0));
  EXPECT_THAT(samples_of(read(png(2, 2, 8, kGrey, {0, 1, 0, 2, 0, 3, 4}, "", true))),
              ElementsAre(1, 2, 3, 4));
}

TEST_F(Pictures, RefusesADamagedPng) {
  std::string bytes = png(2, 1, 8, kGrey, {0, 1, 2});
  expect_every_truncation_refused(bytes);
  bytes[bytes.find("IDAT") + 7] ^= 1;
  EXPECT_THAT(refusal(bytes), HasSubstr("damaged PNG"));
}

TEST_F(Pictures, PgmIsTheSameInTextAndBinary) {
  for (const char* file :
       {"P5\n2 1\n255\n\n#", "P5 # by GIMP\n2#\n 1\n#\n255\r\n#", "P5\r\n2 1\r\n255\r\n\n#",
        "P2\n# note\n2 1\n255\n10\t035\n", "P2 2 1 255 10 35"}) {
    EXPECT_THAT(samples_of(read(file)), ElementsAre(10, 35)) << file;
  }
  EXPECT_THAT(samples_of<float>(read("P5 1 1 65535 \x01\x02")), ElementsAre(258));
  EXPECT_THAT(samples_of(read("P3 2 1 255 1 2 3 4 5 6")), ElementsAre(1, 4, 2, 5, 3, 6));
}

TEST_F(Pictures, PgmKeepsItsValuesAndItsMaxval) {
  EXPECT_THAT(samples_of(read("P2 3 1 15 0 1 15")), ElementsAre(0, 1, 15));
  EXPECT_THAT(samples_of<float>(read("P2 2 1 1023 1 1023")), ElementsAre(1, 1023));
  for (const std::string file : {"P5\n1 1\n4095\n\x0f\xed", "P6\n1 1\n100\nabc"})
    EXPECT_EQ(written(read(file), ".pgm"), file);
}

TEST_F(Pictures, PngIsTurnedUprightByItsExifOrientation) {
  const std::string tiff =
      "MM" + bytes_of({0, 42, 0, 0, 0, 8, 0, 1, 0x01, 0x12, 0, 3, 0, 0, 0, 1, 0, 6, 0, 0});
  const std::vector<std::uint8_t> rows{0, 0, 1, 2, 0, 3, 4, 5};
  std::string after_the_pixels = png(3, 2, 8, kGrey, rows);
  after_the_pixels.insert(after_the_pixels.size() - 12, chunk("eXIf", tiff));
  for (const std::string& file :
       {png(3, 2, 8, kGrey, rows, chunk("eXIf", tiff)), after_the_pixels,
        png(3, 2, 8, kGrey, rows, chunk("eXIf", "Exif" + bytes_of({0, 0}) + tiff))}) {
    EXPECT_EQ(shape_of(read(file)), "2x3x1 u8");
    EXPECT_THAT(samples_of(read(file)), ElementsAre(3, 0, 4, 1, 5, 2));
  }
}

TEST_F(Pictures, RefusesAPgmThatContradictsItsHeader) {
  EXPECT_THAT(refusal("P2 1 1 15 16"), HasSubstr("above its maxval"));
  EXPECT_THAT(refusal("P2 1 1 0 0"), HasSubstr("maxval, 0,"));
  EXPECT_THAT(refusal("P2 2 1 255 1.5 2"), HasSubstr("not an integer"));
  EXPECT_THAT(refusal("P2 2 1 255 100"), HasSubstr("truncated"));
  EXPECT_THAT(refusal("P5 0 1 255 "), HasSubstr("no pixels"));
  EXPECT_THAT(refusal("P5 1 1 255 ab"), HasSubstr("more than the one 1x1 image"));
  expect_every_truncation_refused("P5 2 1 65535 abcd");
}

TEST_F(Pictures, BmpIsUprightRgbEitherWayUp) {
  EXPECT_THAT(samples_of(read(bmp(1, 2, 24, "", "bgr.BGR."))), ElementsAre('R', 'r', 'G', 'g', 'B', 'b'));
  EXPECT_THAT(samples_of(read(bmp(1, -2, 24, "", "bgr.BGR."))), ElementsAre('r', 'R', 'g', 'G', 'b', 'B'));
}

TEST_F(Pictures, BmpWithAGreyPaletteIsOnePlane) {
  EXPECT_THAT(samples_of(read(bmp(2, 1, 8, "aaa.bbb.", bytes_of({1, 0, 0, 0})))), ElementsAre('b', 'a'));
  EXPECT_EQ(shape_of(read(bmp(2, 1, 8, "aaa.bbc.", bytes_of({1, 0, 0, 0})))), "2x1x3 u8");
}

TEST_F(Pictures, RefusesACompressedOrTruncatedBmp) {
  EXPECT_THAT(refusal(bmp(1, 1, 8, "aaa.", "....", 1)), HasSubstr("compressed BMP"));
  expect_every_truncation_refused(bmp(4, 1, 24, "", "bgrbgrbgrbgr"));
}

TEST_F(Pictures, JpegIsTurnedUprightByItsExifOrientation) {
  EXPECT_EQ(blocks_of(read(jpeg())), "012/345/");
  const std::array upright{"012/345/",  "012/345/",  "210/543/",  "543/210/",  "345/012/",
                           "03/14/25/", "30/41/52/", "52/41/30/", "25/14/03/", "012/345/"};
  for (std::uint8_t value = 0; value <= 9; ++value) {
    for (const std::string& tiff :
         {"MM" + bytes_of({0, 42, 0, 0, 0, 8, 0, 1, 0x01, 0x12, 0, 3, 0, 0, 0, 1, 0, value, 0, 0}),
          "II" + bytes_of({42, 0, 8, 0, 0, 0, 1, 0, 0x12, 0x01, 3, 0, 1, 0, 0, 0, value, 0, 0, 0})}) {
      const std::string segment = bytes_of({0xff, 0xe1, 0, 30, 'E', 'x', 'i', 'f', 0, 0}) + tiff;
      EXPECT_EQ(blocks_of(read(jpeg().insert(2, segment))), upright.at(value)) << int{value};
    }
  }
}

TEST_F(Pictures, RefusesATruncatedJpeg) { expect_every_truncation_refused(jpeg()); }

TEST_F(Pictures, RefusesHugeSizesFromTheHeaderAlone) {
  for (const auto& [edge, cause] : {std::pair{60'000, "above the limit"}, std::pair{12'000, "truncated"}}) {
    const std::string size = big(edge << 16U | edge);
    for (const std::string& file : {png(edge, edge, 8, kGrey, {0}), bmp(edge, edge, 24, "", ""),
                                    jpeg().replace(jpeg().find("\xff\xc0") + 5, 4, size),
                                    "P5 " + std::to_string(edge) + " " + std::to_string(edge) + " 255 a"}) {
      EXPECT_THAT(refusal(file), HasSubstr(cause));
    }
  }
}

TEST_F(Pictures, NamesTheFileAndWhatItShouldBe) {
  EXPECT_THAT(refusal("GIF89a"), AllOf(HasSubstr((folder / "input").string()), HasSubstr("not a PNG, JPEG")));
  EXPECT_THAT(refusal(""), HasSubstr("empty"));
}

TEST_F(Pictures, ChecksTheOutputWithoutCreatingIt) {
  const Image image = read("P2 1 1 255 0");
  check_writable(image, folder / "out.PNG");
  EXPECT_THAT(refusal_of([&] { check_writable(image, folder / "out.jpg"); }),
              HasSubstr(".png, .pgm, .ppm or .npy"));
  EXPECT_THAT(refusal_of([&] { check_writable(image, folder / "no/out.png"); }), HasSubstr("does not exist"));
  EXPECT_EQ(folder.entries(), 1);
}

}  // namespace
}  // namespace gtune
