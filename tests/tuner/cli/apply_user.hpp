#pragma once

#include "kernels/elements.hpp"
#include "tests/tuner/cli/without_gpu.hpp"
#include "tuner/images/image.hpp"

namespace gtune {

class Apply : public WithoutGpu {
 protected:
  void save(const std::string& file, ElementType precision, const std::vector<double>& values,
            Axes axes = Axes::kRow, std::int64_t planes = 1) const {
    write_image({std::ssize(values) / planes,
                 1,
                 planes,
                 precision,
                 convert(std::as_bytes(std::span{values}), ElementType::kF64, precision),
                 {axes}},
                folder() / file);
  }

  [[nodiscard]] std::vector<double> values_in(const std::string& file) const {
    const Image image = read_image(folder() / file);
    std::vector<double> values(image.pixels.size() / element_bytes(image.precision));
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = element_at(image.pixels.data(), image.precision, i);
    return values;
  }
};

}  // namespace gtune
