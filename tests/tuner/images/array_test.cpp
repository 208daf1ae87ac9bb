#include "tuner/images/array.hpp"

#include <gmock/gmock.h>

#include "tuner/images/formats.hpp"
#include "tuner/images/npy_header.hpp"

namespace gtune {
namespace {

TEST(Arrays, EveryTypeReadsBackWithItsShape) {
  for (const ElementType type : every<ElementType>()) {
    const Array array{type, {4, 3, 1, 2}, random_elements(ElementType::kU8, 24 * element_bytes(type), 1)};
    const std::string file = encode_array(array);
    EXPECT_THAT(file, testing::HasSubstr("'shape': (2, 1, 3, 4)"));
    const Array read = decode_array(file);
    EXPECT_EQ(std::tie(read.type, read.shape, read.elements),
              std::tie(array.type, array.shape, array.elements));
  }
}

TEST(Arrays, FortranOrderAndBigEndianBecomeTheHosts) {
  const std::string columns{0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 1, 6};
  const Array array = decode_array(to_bytes(NpyHeader{">i2", true, {2, 3}}) + columns);
  EXPECT_EQ(array.shape, (Shape{3, 2}));
  std::vector<double> values;
  for (std::size_t i = 0; i < 6; ++i) values.push_back(element_at(array.elements.data(), array.type, i));
  EXPECT_THAT(values, testing::ElementsAre(1, 2, 3, 4, 5, 262));
}

TEST(Arrays, AFileThatIsNoPlainArrayIsRefusedWithTheCause) {
  for (const auto& [file, cause] : std::vector<std::pair<std::string, std::string>>{
           {"P5 1 1 255\n.", "not a .npy file"},
           {to_bytes(NpyHeader{"<U1", false, {1}}) + "abcd", "no plain number"},
           {to_bytes(NpyHeader{"<f4", false, {0, 2}}), "no elements"},
           {to_bytes(NpyHeader{"<f4", false, {2}}) + "abcd", "length"},
           {to_bytes(NpyHeader{"|u1", false, {1LL << 40, 1LL << 40}}), "length"}}) {
    EXPECT_THAT([&bytes = file] { decode_array(bytes); },
                testing::ThrowsMessage<ImageError>(testing::HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace gtune
