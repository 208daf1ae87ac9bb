#include "tuner/compile/kernel_builder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "db/records/hash.hpp"

namespace gtune {

const std::string& KernelBuilder::text(const std::string& file) {
  const auto [entry, is_new] = texts_.try_emplace(file);
  if (is_new) entry->second = sources_.flatten({file});
  return entry->second;
}

const std::string& KernelBuilder::key(const runtime::Kernel& kernel) {
  std::string& known = keys_[kernel.expression];
  if (known.empty()) {
    known = hash_text(fmt::format("{}\n{}\n{}\n{}", compiler_.identity(), architecture_, kernel.expression,
                                  text(kernel.file)));
  }
  return known;
}

void KernelBuilder::request(const Kernels& kernels) {
  for (const runtime::Kernel& kernel : kernels) {
    compiler_.request(key(kernel), {text(kernel.file), kernel.expression, architecture_});
  }
}

bool KernelBuilder::ready(const Kernels& kernels) {
  return std::ranges::all_of(
      kernels, [&](const runtime::Kernel& kernel) { return compiler_.result(key(kernel)) != nullptr; });
}

Build KernelBuilder::build(const Kernels& kernels) {
  request(kernels);
  while (!ready(kernels)) compiler_.wait();
  Build build;
  for (const runtime::Kernel& kernel : kernels) {
    const auto compiled = compiler_.result(key(kernel));
    if (compiled->status != Status::kOk) return {compiled->status, compiled->log};
    build.code.push_back({kernel.expression, compiled->symbol, compiled->cubin});
    build.reports.push_back(compiled->report);
  }
  return build;
}

Code KernelBuilder::code(const Kernels& kernels) {
  Build built = build(kernels);
  if (built.status != Status::kOk) throw std::runtime_error{built.log};
  return std::move(built.code);
}

}  // namespace gtune
