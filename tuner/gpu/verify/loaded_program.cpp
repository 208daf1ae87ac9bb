#include "tuner/gpu/verify/loaded_program.hpp"

#include <algorithm>

#include "common/errors.hpp"
#include "tuner/gpu/cuda_check.hpp"

namespace gtune {
namespace {

/// Padding on each side of a buffer, so that most overruns stay within the buffer's allocation.
constexpr std::size_t kSlackBytes = std::size_t{256} << 10U;

}  // namespace

LoadedProgram::LoadedProgram(GpuArrays& arrays, const Code& code, std::optional<LaunchList> launches,
                             const Constants& constants)
    : arrays_{arrays},
      launches_{std::move(launches)},
      cubin_{.mangled = code.at(0).mangled, .facts = code.at(0).facts},
      backend_{std::make_shared<CubinBackend>(arrays.gpu())} {
  backend_->load(code, constants);
  for (const StateVariable& variable : cubin_.facts.state) {
    const std::span<std::byte> memory = backend_->variable(variable.symbol);
    if (!memory.empty()) state_.push_back({variable, memory, arrays.copy_of(memory, ElementType::kU8)});
  }
  // A call from host memory runs on streams that do not wait for this one.
  if (has_state()) arrays.wait();
}

std::vector<std::string> LoadedProgram::undeclared_state() const {
  std::vector<std::string> names;
  for (const State& state : state_) {
    if (!state.variable.is_declared) names.push_back("'" + state.variable.name + "'");
  }
  return names;
}

cudaError_t LoadedProgram::enqueue_reset(Reset which, cudaStream_t stream) const {
  for (const auto& [variable, memory, first_contents] : state_) {
    if (which == Reset::kAll || variable.is_declared)
      GTUNE_TRY(arrays_.enqueue_restore(memory.data(), first_contents.bytes(), stream));
  }
  return cudaSuccess;
}

void LoadedProgram::reset_only(const std::string& variable) const {
  for (const State& state : state_) {
    if ("'" + state.variable.name + "'" == variable)
      arrays_.copy(state.memory.data(), state.first_contents.bytes());
  }
}

void LoadedProgram::fill_constants(const TestData& data) const {
  for (const auto& [name, input] : data.inputs) {
    if (is_input(input.buffer->role) || !cubin_.mangled.contains(name)) continue;
    const std::span<std::byte> symbol = backend_->variable(cubin_.mangled.at(name));
    if (input.array.bytes().size() > symbol.size())
      throw InputError{"'" + name + "' is too small for that size"};
    arrays_.copy(symbol.data(), input.array.bytes());
  }
}

SingleRun LoadedProgram::run(const TestData& data, const Signature& room, std::byte blank,
                             Reset reset) const {
  const runtime::Job launches = job_of(launches_ ? *launches_ : data.plan->reference);
  if (!launches.refusal.empty()) throw InputError{launches.refusal};
  const Signature signature = signature_of(*data.plan);
  const auto items = static_cast<std::size_t>(data.workload.batch);

  std::map<std::string, GpuArray> buffers;
  const auto place = [&](const BufferSpec& buffer, std::size_t room_bytes) {
    const auto [entry, is_new] = buffers.try_emplace(buffer.name);
    if (!is_new) return entry->second;
    const GpuArray all =
        arrays_.make(ElementType::kU8, std::max(buffer.bytes() * items, room_bytes) + 2 * kSlackBytes);
    arrays_.fill(all.bytes(), blank);
    entry->second = {all.slice(kSlackBytes, 0).memory, buffer.type,
                     static_cast<std::size_t>(buffer.elements()) * items};
    if (data.inputs.contains(buffer.name))
      arrays_.copy(entry->second.memory.get(), data.inputs.at(buffer.name).array.bytes());
    return entry->second;
  };
  runtime::Buffers pointers;
  SingleRun result;
  for (std::size_t i = 0; i < signature.inputs.size(); ++i)
    pointers.inputs.at(i) = place(signature.inputs[i], room.inputs[i].bytes()).memory.get();
  for (std::size_t i = 0; i < signature.outputs.size(); ++i) {
    const BufferSpec& buffer = signature.outputs[i];
    GpuChange& output = result.outputs.emplace_back(GpuChange{place(buffer, room.outputs[i].bytes())});
    output.before = data.inputs.contains(buffer.name) ? data.inputs.at(buffer.name).array
                                                      : GpuArray{nullptr, buffer.type, output.after.count};
    pointers.outputs.at(i) = output.after.memory.get();
  }
  pointers.scratch =
      place({"its scratch", ElementType::kU8, {static_cast<std::int64_t>(launches.scratch_bytes)}}, 0)
          .memory.get();

  check(enqueue_reset(reset, arrays_.stream()), "resetting variables");
  fill_constants(data);
  launches.enqueue(*backend_, pointers, data.workload.batch, arrays_.stream());
  check(backend_->take_status(), "launching");
  check(cudaStreamSynchronize(arrays_.stream()), "running");
  for (const auto& [name, buffer] : buffers) {
    const auto input = data.inputs.find(name);
    if (input != data.inputs.end() && !is_output(input->second.buffer->role) &&
        arrays_.survey({buffer, input->second.array}).changed > 0)
      result.changed_input = name;
    if (!arrays_.guards_hold(buffer.bytes(), blank)) result.overrun = name;
  }
  return result;
}

}  // namespace gtune
