#include "kernels/probes/probes.hpp"

namespace gtune::probes {
namespace {

runtime::Kernel ceiling(const char* name, const char* type, std::initializer_list<int> arguments = {}) {
  return {"kernels/probes/ceilings.cuh", runtime::instantiate(name, type, arguments)};
}

}  // namespace

runtime::Kernel compare_kernel(ElementType type) {
  constexpr std::array kTypes{
      "unsigned char",         "unsigned short", "float", "double", "unsigned",  "unsigned long long",
      "gtune::probes::Word16", "signed char",    "short", "int",    "long long", "gtune::probes::Brain16"};
  return {"kernels/probes/compare.cuh",
          runtime::instantiate("gtune::probes::compare", kTypes.at(static_cast<std::size_t>(type)), {})};
}

runtime::Kernel restore_kernel() {
  return {"kernels/probes/restore.cuh", "gtune::probes::restore<gtune::Vector<unsigned, 4>>"};
}

runtime::Kernel poison_shared_kernel() {
  return {"kernels/probes/restore.cuh", "gtune::probes::poison_shared<unsigned>"};
}

runtime::Kernel copy_kernel() { return ceiling("gtune::probes::copy", "gtune::probes::Quad"); }
runtime::Kernel copy_repeatedly_kernel() {
  return ceiling("gtune::probes::copy_repeatedly", "gtune::probes::Quad");
}
runtime::Kernel read_kernel() { return ceiling("gtune::probes::read", "gtune::probes::Quad"); }
runtime::Kernel nothing_kernel() { return ceiling("gtune::probes::nothing", "void"); }

runtime::Kernel multiply_adds_kernel(ElementType type) {
  constexpr std::array kWords{"gtune::Packed", "gtune::Packed", "float", "double"};
  return ceiling("gtune::probes::multiply_adds", kWords.at(static_cast<std::size_t>(type)), {kChains});
}

std::vector<runtime::Kernel> all_kernels() {
  std::vector kernels{copy_kernel(),
                      copy_repeatedly_kernel(),
                      read_kernel(),
                      nothing_kernel(),
                      poison_shared_kernel(),
                      compare_kernel(ElementType::kU32),
                      compare_kernel(ElementType::kU64)};
  for (const ElementType type : pixel_types()) {
    kernels.push_back(compare_kernel(type));
    if (type != ElementType::kU8) kernels.push_back(multiply_adds_kernel(type));
  }
  return kernels;
}

runtime::Kernel verification_kernel(VerificationProbe probe) {
  return {
      probe <= VerificationProbe::kNudge ? "kernels/probes/test_data.cuh" : "kernels/probes/allowances.cuh",
      "gtune::probes::" + std::string{name(probe)} + "<double>"};
}

std::vector<runtime::Kernel> all_kernels_for_verifying(const Signature& signature) {
  std::vector kernels = all_kernels();
  kernels.push_back(restore_kernel());
  for (const VerificationProbe probe : every<VerificationProbe>())
    kernels.push_back(verification_kernel(probe));
  for (const BufferSpec& buffer : signature.inputs) {
    if (buffer.type > ElementType::kU64) kernels.push_back(compare_kernel(buffer.type));
  }
  return kernels;
}

}  // namespace gtune::probes
