#include "tests/kernels/harness/registry.hpp"

#include <map>

#include "tests/kernels/harness/block_runner.hpp"

namespace gtune::harness {
namespace {

std::map<std::string, Binder>& kernels() {
  static std::map<std::string, Binder> by_expression;
  return by_expression;
}

std::map<const void*, Binder>& kernels_by_address() {
  static std::map<const void*, Binder> by_address;
  return by_address;
}

std::string without_spaces(std::string expression) {
  std::erase(expression, ' ');
  return expression;
}

}  // namespace

void add_kernel(const char* expression, const void* address, Binder binder) {
  kernels_by_address()[address] = binder;
  kernels()[without_spaces(expression)] = std::move(binder);
}

const Binder& find_kernel(const std::string& expression) {
  const auto found = kernels().find(without_spaces(expression));
  if (found == kernels().end()) throw LaunchError{"not compiled for the host; add a GTUNE_HOST_KERNEL"};
  return found->second;
}

const Binder* kernel_at(const void* address) {
  const auto found = kernels_by_address().find(address);
  return found == kernels_by_address().end() ? nullptr : &found->second;
}

}  // namespace gtune::harness
