#include "profiler/capture/code/machine_code.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <numeric>

namespace gtune {
namespace {

constexpr int kOldestArchitecture = 75;
constexpr int kNewestArchitecture = 121;
constexpr int kDeepestLoop = 3;

class Encoding {
 public:
  explicit Encoding(const char* bytes) { std::memcpy(words_.data(), bytes, kInstructionBytes); }

  /// The field must lie within one half.
  [[nodiscard]] unsigned field(unsigned first, unsigned count) const {
    return static_cast<unsigned>(words_[first / 64] >> (first % 64)) & ((1U << count) - 1);
  }
  /// The three bits above it only say which operand is a constant.
  [[nodiscard]] unsigned opcode() const { return field(0, 9); }
  [[nodiscard]] bool is_branch() const { return opcode() == 0x147; }
  [[nodiscard]] bool is_relative_call() const { return opcode() == 0x144; }

  /// In instructions, from the next one.
  [[nodiscard]] std::int64_t branch_distance(int architecture) const {
    const std::int64_t high = static_cast<std::int64_t>(words_[0]) >> 34;
    return (architecture >= 90 ? high * 256 + field(16, 8) : high) / 4;
  }

  [[nodiscard]] Operation operation() const {
    using enum Operation;
    // clang-format off
    switch (opcode()) {
      case 0x17e: case 0x180: case 0x181: case 0x1ae: return kLoad;
      case 0x17f: case 0x185: case 0x186: return kStore;
      case 0x18a: case 0x18b: case 0x18e: case 0x1a2: case 0x1a3: case 0x1a6: case 0x1a8: case 0x1a9: return kAtomic;
      case 0x03b: case 0x184: case 0x188: return kShared;
      case 0x18c: case 0x18d: return kSharedAtomic;
      case 0x183: case 0x187: return kLocal;
      case 0x160: case 0x166: return kTexture;
      case 0x020: case 0x021: case 0x023: return kFloat;
      case 0x028: case 0x029: case 0x02b: return kDouble;
      case 0x110: return field(75, 3) == 3 && field(84, 3) == 2 ? kFloatToDouble : kSpecial;
      case 0x104: case 0x105: case 0x106: case 0x108: case 0x111: case 0x112: return kSpecial;
      case 0x037: case 0x03c: case 0x03f: case 0x07a: case 0x1ea: case 0x1f0: case 0x1f1: case 0x1f3: return kTensor;
      case 0x11d: case 0x189: case 0x1a1: case 0x1c4: return kCooperation;
      default: return kOther;
    }
    // clang-format on
  }

  /// Of a load or a store.
  [[nodiscard]] std::uint8_t access_bytes() const {
    constexpr std::array<std::uint8_t, 8> kBytes{1, 1, 2, 2, 4, 8, 16, 16};
    if (opcode() == 0x17e || opcode() == 0x17f) return 32;
    // The size of a copy to shared memory has moved between architectures, and is nearly always this.
    return opcode() == 0x1ae ? 16 : kBytes[field(73, 3)];
  }

  [[nodiscard]] Instruction decode() const {
    constexpr unsigned kScoreboards = 0x3f;
    const Operation kind = operation();
    return {kind, kind == Operation::kLoad || kind == Operation::kStore ? access_bytes() : std::uint8_t{0}, 0,
            static_cast<std::uint8_t>((1U << field(110, 3) | 1U << field(113, 3)) & kScoreboards),
            static_cast<std::uint8_t>(field(116, 6))};
  }

 private:
  std::array<std::uint64_t, 2> words_{};
};

}  // namespace

MachineCode::MachineCode(std::string_view cubin) : architecture_{architecture_of_cubin(cubin)} {
  if (architecture_ < kOldestArchitecture || architecture_ > kNewestArchitecture) return;
  for (CubinSymbol& symbol : symbols_of_cubin(cubin)) {
    if (!symbol.is_function) continue;
    if (symbol.name.starts_with("$__internal")) rare_paths_.push_back(symbol.contents.data());
    if (symbol.name.find("$__internal") != std::string::npos)
      helper_bytes_[symbol.contents.data()] = symbol.contents.size();
    if (!symbol.name.starts_with('$')) functions_.push_back(std::move(symbol));
  }
  std::ranges::sort(rare_paths_);
}

std::vector<Instruction> MachineCode::instructions_of(const CubinSymbol& function) const {
  std::vector<Instruction> instructions(function.contents.size() / kInstructionBytes);
  std::map<std::size_t, std::size_t> loops;
  for (std::size_t i = 0; i < instructions.size(); ++i) {
    const Encoding encoding{&function.contents[i * kInstructionBytes]};
    instructions[i] = encoding.decode();
    if (!encoding.is_branch()) continue;
    // Every function ends with a branch to itself.
    const std::int64_t target = static_cast<std::int64_t>(i) + 1 + encoding.branch_distance(architecture_);
    if (target >= 0 && target < static_cast<std::int64_t>(i)) loops[static_cast<std::size_t>(target)] = i;
  }
  for (const auto& [first, last] : loops) {
    for (std::size_t i = first; i <= last; ++i)
      instructions[i].loop_depth += instructions[i].loop_depth < kDeepestLoop ? 1 : 0;
  }
  return instructions;
}

std::size_t MachineCode::main_path_of(const CubinSymbol& function) const {
  const auto rare = std::ranges::upper_bound(rare_paths_, function.contents.data());
  const std::size_t bytes = rare == rare_paths_.end()
                                ? function.contents.size()
                                : static_cast<std::size_t>(*rare - function.contents.data());
  return std::min(bytes, function.contents.size()) / kInstructionBytes;
}

std::vector<std::size_t> MachineCode::origins_in(const CubinSymbol& function) const {
  const std::vector<Instruction> instructions = instructions_of(function);
  std::map<std::int64_t, std::size_t> calls;
  for (std::size_t i = 0; i < instructions.size(); ++i) {
    const Encoding encoding{&function.contents[i * kInstructionBytes]};
    if (!encoding.is_relative_call()) continue;
    const std::int64_t target = static_cast<std::int64_t>(i) + 1 + encoding.branch_distance(architecture_);
    std::size_t& call = calls.try_emplace(target, i).first->second;
    if (instructions[i].loop_depth > instructions[call].loop_depth) call = i;
  }
  std::vector<std::size_t> origins(instructions.size());
  std::iota(origins.begin(), origins.end(), 0);
  for (const auto& [target, call] : calls) {
    if (target < 0 || target >= std::ssize(origins)) continue;
    const auto first = static_cast<std::size_t>(target);
    const auto helper = helper_bytes_.find(&function.contents[first * kInstructionBytes]);
    if (helper == helper_bytes_.end()) continue;
    std::fill_n(origins.begin() + target,
                std::min(helper->second / kInstructionBytes, origins.size() - first),
                std::size_t{origins[call]});
  }
  return origins;
}

KernelCode MachineCode::outline_of(const CubinSymbol& function) const {
  std::vector<Instruction> instructions = instructions_of(function);
  instructions.resize(main_path_of(function));
  KernelCode code;
  for (const Instruction& next : instructions) {
    auto group = std::ranges::find_if(code, [&](const InstructionGroup& known) {
      return known.operation == next.operation && known.loop_depth == next.loop_depth &&
             known.bytes == next.bytes;
    });
    if (group == code.end())
      group = code.insert(group,
                          {.operation = next.operation, .bytes = next.bytes, .loop_depth = next.loop_depth});
    ++group->count;
  }
  return code;
}

}  // namespace gtune
