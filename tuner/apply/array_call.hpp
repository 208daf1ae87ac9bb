// One call of a user's family on arrays in files.
#pragma once

#include "tuner/frontends/user_family.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

struct ArrayRequest {
  /// One for each input and each constant that has no fixed contents, in the order of the user's file.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::optional<Size> size;              ///< If unset, it follows from the inputs.
  std::optional<ElementType> precision;  ///< If unset, it follows from the inputs.
  std::map<std::string, std::vector<Value>> settings;
};

struct ArrayCall {
  Workload workload;
  Bytes inputs;  ///< One after the other, as Device::apply takes them.
  Constants constants;
  std::vector<BufferSpec> outputs;  ///< With the shapes that their files get.
};

/// Reads the inputs, and checks that writing the outputs would destroy nothing. Throws InputError.
ArrayCall read_call(const UserFamily& family, const ArrayRequest& request, const Notify& notify);

/// Splits what Device::apply returned among the output files.
void write_outputs(const ArrayCall& call, const std::vector<std::string>& files,
                   std::span<const std::byte> result);

}  // namespace gtune
