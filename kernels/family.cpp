#include "kernels/family.hpp"

#include "common/errors.hpp"

namespace gtune {

void Signature::add(const BufferSpec& buffer, BufferRole role) {
  if (role == BufferRole::kInOut) in_place.push_back({inputs.size(), outputs.size()});
  if (is_input(role)) inputs.push_back(buffer);
  if (is_output(role)) outputs.push_back(buffer);
}

Pattern random_pattern() {
  return {"noise", [](const BufferSpec& spec, std::int64_t items, std::uint64_t seed) {
            return random_elements(spec.type, static_cast<std::size_t>(spec.elements() * items), seed);
          }};
}

std::string Family::key_prefix() const {
  std::vector<std::string> files = description_.gpu_files;
  for (const auto& [file, text] : sources().files()) {
    if (file.find("/cuda/") != std::string::npos) files.push_back(file);
  }
  return sources().code_hash(files) + ':';
}

Signature image_to_image(const Workload& workload) {
  const Shape shape = workload.size.shape();
  return {{{"in", workload.precision, shape}}, {{"out", workload.precision, shape}}};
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
  const Task task = family.task(workload);
  return {batch_bytes(task.signature.inputs), batch_bytes(task.signature.outputs),
          task.operations * workload.batch};
}

runtime::Gpu gpu_of(const DeviceInfo& device) {
  return {device.processors, static_cast<std::size_t>(device.shared_bytes_per_block)};
}

}  // namespace gtune
