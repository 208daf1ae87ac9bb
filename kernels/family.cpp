#include "kernels/family.hpp"

#include "common/errors.hpp"
#include "common/hash.hpp"

namespace gtune {

Pattern random_pattern() {
  return {"noise", [](const BufferSpec& spec, std::int64_t items, std::uint64_t seed) {
            return random_elements(spec.type, static_cast<std::size_t>(spec.elements * items), seed);
          }};
}

std::string Family::key_prefix() const {
  std::vector<std::string> files = host_files(DeviceKind::kGpu);
  for (const auto& [file, text] : sources().files()) {
    if (file.find("/cuda/") != std::string::npos) files.push_back(file);
  }
  return hash_text(sources().flatten(files)) + ':';
}

const Family& find_family(const Families& families, const std::string& name) {
  std::string known;
  for (const Family* family : families) {
    if (family->name() == name) return *family;
    known += (known.empty() ? "" : ", ") + family->name();
  }
  throw InputError{"there is no family '" + name + "'; choose from: " + known};
}

Work work_of(const Family& family, const Workload& workload) {
  const auto batch_bytes = [&](const std::vector<BufferSpec>& buffers) {
    std::int64_t bytes = 0;
    for (const BufferSpec& buffer : buffers) bytes += static_cast<std::int64_t>(buffer.bytes());
    return bytes * workload.batch;
  };
  const Signature signature = family.signature(workload);
  return {batch_bytes(signature.inputs), batch_bytes(signature.outputs),
          family.operations(workload) * workload.batch};
}

runtime::Gpu gpu_of(const DeviceInfo& device) {
  return {device.processors, static_cast<std::size_t>(device.shared_bytes_per_block)};
}

}  // namespace gtune
