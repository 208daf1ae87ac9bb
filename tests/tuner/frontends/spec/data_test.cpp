#include "tests/tuner/frontends/spec/small_spec.hpp"

#include "common/text.hpp"
#include "tuner/frontends/spec/scope.hpp"
#include "tuner/frontends/spec/spec_family.hpp"
#include "tuner/images/npy_header.hpp"

namespace gtune::spec {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<double> numbers_in(const Bytes& bytes, ElementType type) {
  std::vector<double> numbers;
  for (std::size_t i = 0; i < bytes.size() / element_bytes(type); ++i)
    numbers.push_back(element_at(bytes.data(), type, i));
  return numbers;
}

std::vector<double> filled(const std::string& keys, std::uint64_t seed = 1) {
  const Spec spec = small_spec("buffers.a = { role = 'in', " + keys + " }");
  const Dataset dataset = inputs_for(
      SpecFamily{spec}.test_plan(first_workload(spec), {}, {}, UserFamily::Recordings::kWith), 1, seed);
  return numbers_in(dataset.inputs.at(0), dataset.signature.inputs.at(0).type);
}

TEST(SpecData, AFillSeesTheIndexAndTheSize) {
  EXPECT_THAT(filled("type = 'i16', size = 4, fill = 'height - i * width'"), ElementsAre(4, -2, -8, -14));
  EXPECT_THAT(filled("type = 'bf16', size = 2, fill = 1.01"), ElementsAre(1.0078125, 1.0078125));
  EXPECT_THAT(refusal_of([] { return filled("type = 'u8', size = 999, fill = 'i'"); }),
              HasSubstr("256 does not fit in u8, at i = 256"));
}

TEST(SpecData, RandomNumbersKeepToTheirRangeAndTheirSeed) {
  const std::string keys = "type = 'i32', size = 200, range = [-2, 'height']";
  EXPECT_THAT(filled(keys), AllOf(Each(AllOf(testing::Ge(-2), testing::Le(3))), testing::Contains(-2),
                                  testing::Contains(3)));
  EXPECT_EQ(filled(keys), filled(keys));
  EXPECT_NE(filled(keys), filled(keys, 2));
  EXPECT_THAT(refusal_of([] { return filled("type = 'u8', range = [0, 300]"); }),
              HasSubstr("does not fit in u8"));
}

class SpecFiles : public testing::Test {
 protected:
  std::vector<double> read(const std::string& name, const std::string& content, ElementType type,
                           std::int64_t count) {
    return numbers_in(read_elements(folder.write(name, content), type, count), type);
  }

  ScratchFolder folder;
};

TEST_F(SpecFiles, NpyOfAnyOrderAndTypeIsReadInCsOrder) {
  const std::string column_by_column{0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 0, 6};
  EXPECT_THAT(read("a.npy", to_bytes({">i2", true, {2, 3}}) + column_by_column, ElementType::kF32, 6),
              ElementsAre(1, 2, 3, 4, 5, 6));
  const std::array doubles{1.5, -2.0};
  const std::string npy = to_bytes({"<f8", false, {2}}).append(as_text(std::as_bytes(std::span{doubles})));
  EXPECT_THAT(read("a.npy", npy, ElementType::kF16, 2), ElementsAre(1.5, -2));
  EXPECT_THAT(refusal_of([&] { return read("a.npy", npy, ElementType::kI32, 2); }),
              HasSubstr("1.5 is not an integer"));
  EXPECT_THAT(refusal_of([&] { return read("a.npy", npy, ElementType::kF32, 3); }),
              HasSubstr("it has 2 elements, not 3"));
  EXPECT_THAT(refusal_of([&] { return read("a.npy", npy.substr(0, npy.size() - 1), ElementType::kF32, 2); }),
              HasSubstr("length"));
}

TEST_F(SpecFiles, RawDataMustHaveTheBuffersLength) {
  EXPECT_THAT(read("a.bin", "\x01\xff", ElementType::kI8, 2), ElementsAre(1, -1));
  EXPECT_THAT(refusal_of([&] { return read("a.bin", "abc", ElementType::kI16, 2); }),
              HasSubstr("it has 3 bytes, and 2 raw elements of i16 take 4"));
}

}  // namespace
}  // namespace gtune::spec
