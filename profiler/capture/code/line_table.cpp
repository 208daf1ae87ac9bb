// Runs the DWARF line program that ptxas writes. Its rows name the row of their caller by a number that
// starts again in each function, which libdw takes for a number in the whole table, so libdw gives other
// functions' lines.
#include "profiler/capture/code/line_table.hpp"

#include <algorithm>
#include <filesystem>
#include <stdexcept>
#include <vector>

#include "common/text.hpp"
#include "profiler/capture/code/cubin_symbols.hpp"

namespace gtune {
namespace {

bool is_cudas_own(std::string_view file) {
  return contains_any(file, {"/targets/", "/cuda/include/", "/nvidia/cu", "/crt/", "/cccl/", "/include/c++/",
                             "/bin/../include/", "/bin/..//include/"});
}

/// Everything throws std::out_of_range at the end.
struct Cursor {
  std::string_view take(std::size_t count) {
    const std::string_view taken = rest.substr(0, count);
    rest = rest.substr(count);
    return taken;
  }

  std::uint64_t integer(std::size_t bytes) {
    std::uint64_t value = 0;
    take(bytes).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  /// LEB128.
  std::uint64_t number(bool is_signed = false) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 56; shift += 7) {
      const std::uint64_t group = integer(1);
      value |= group % 128 << shift;
      if (group < 128) return is_signed && group >= 64 ? value - (std::uint64_t{128} << shift) : value;
    }
    throw std::out_of_range{"a number is too long"};
  }

  std::string_view text() {
    const std::string_view characters = take(rest.find('\0'));
    take(1);
    return characters;
  }

  std::string_view rest;
};

class LineProgram {
 public:
  LineProgram(Cursor unit, std::map<std::uint64_t, InlinedLine>& lines) : unit_{unit}, lines_{lines} {
    const std::uint64_t version = unit_.integer(2);
    if (version != 2 && version != 3) throw std::out_of_range{"the version is unknown"};
    Cursor header{unit_.take(unit_.integer(4))};
    step_bytes_ = header.integer(1);
    header.take(1);
    least_line_change_ = static_cast<std::int8_t>(header.integer(1));
    line_changes_ = std::max<std::uint64_t>(header.integer(1), 1);
    operand_counts_ = header.take(header.integer(1) - 1);
    std::vector<std::filesystem::path> folders{""};
    for (std::string_view folder; !(folder = header.text()).empty();) folders.emplace_back(folder);
    for (std::string_view name; !(name = header.text()).empty();) {
      const std::filesystem::path path = folders.at(header.number()) / name;
      files_.push_back({path.lexically_normal(), is_cudas_own(path.string())});
      header.number();
      header.number();
    }
  }

  void run() {
    while (!unit_.rest.empty()) {
      const std::uint64_t opcode = unit_.integer(1);
      if (opcode > operand_counts_.size()) {
        const std::uint64_t both = opcode - operand_counts_.size() - 1;
        state_.offset += both / line_changes_ * step_bytes_;
        state_.line += both % line_changes_ + static_cast<std::uint64_t>(least_line_change_);
        add_row();
      } else if (opcode == 0) {
        run_extended({unit_.take(unit_.number())});
      } else {
        run_standard(opcode);
      }
    }
  }

 private:
  struct File {
    std::string path;
    bool is_cudas = false;
  };
  struct State {
    std::uint64_t offset = 0;
    std::uint64_t file = 1;
    std::uint64_t line = 1;
    std::uint64_t caller = 0;       ///< A row, from 1.
    std::vector<InlinedLine> rows;  ///< Of this function.
  };

  void add_row() {
    const File& file = files_.at(state_.file - 1);
    const SourceLine own{file.path, static_cast<int>(state_.line)};
    InlinedLine row = state_.caller > 0 ? state_.rows.at(state_.caller - 1) : InlinedLine{own, own};
    if (!file.is_cudas) row.innermost = own;
    lines_[state_.offset] = state_.rows.emplace_back(std::move(row));
  }

  void run_standard(std::uint64_t opcode) {
    enum : std::uint8_t { kCopy = 1, kAdvancePc, kAdvanceLine, kSetFile, kConstAddPc = 8, kFixedAdvancePc };
    // clang-format off
    switch (opcode) {
      case kCopy: add_row(); break;
      case kAdvancePc: state_.offset += unit_.number() * step_bytes_; break;
      case kAdvanceLine: state_.line += unit_.number(true); break;
      case kSetFile: state_.file = unit_.number(); break;
      case kConstAddPc: state_.offset += (254 - operand_counts_.size()) / line_changes_ * step_bytes_; break;
      case kFixedAdvancePc: state_.offset += unit_.integer(2); break;
      default: for (int i = 0; i < operand_counts_[opcode - 1]; ++i) unit_.number();
    }
    // clang-format on
  }

  void run_extended(Cursor instruction) {
    enum : std::uint8_t { kEndSequence = 1, kSetAddress, kInlinedCall = 0x90 };
    const std::uint64_t opcode = instruction.integer(1);
    if (opcode == kSetAddress) state_.offset = instruction.integer(sizeof state_.offset);
    if (opcode == kInlinedCall) state_.caller = instruction.number();
    if (opcode != kEndSequence) return;
    lines_.try_emplace(state_.offset);
    state_ = {};
  }

  Cursor unit_;
  std::map<std::uint64_t, InlinedLine>& lines_;
  std::uint64_t step_bytes_ = 1;
  std::int8_t least_line_change_ = 0;
  std::uint64_t line_changes_ = 1;
  std::string_view operand_counts_;
  std::vector<File> files_;
  State state_;
};

}  // namespace

std::map<std::uint64_t, InlinedLine> lines_of_cubin(std::string_view cubin) {
  const std::string table = line_table_of(cubin);
  std::map<std::uint64_t, InlinedLine> lines;
  try {
    for (Cursor units{table}; !units.rest.empty();) LineProgram{{units.take(units.integer(4))}, lines}.run();
  } catch (const std::out_of_range&) {
    return lines;
  }
  return lines;
}

}  // namespace gtune
