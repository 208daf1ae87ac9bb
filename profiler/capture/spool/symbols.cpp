#include "profiler/capture/spool/symbols.hpp"

#include <elf.h>

#include <cstdio>
#include <cstring>
#include <fstream>
#include <sstream>

#include "common/shell.hpp"
#include "profiler/capture/demangle.hpp"

namespace gtune {
namespace {

using Places = std::map<std::uint64_t, std::vector<SourcePlace>>;

/// A shell command holds 128 KB.
constexpr std::size_t kAddressesPerCommand = 4000;

/// Without the suffix of a compiler's copy, such as .isra.0 or .cold.
std::string function_name(const std::string& symbol) { return demangled(symbol.substr(0, symbol.find('.'))); }

/// addr2line alone will not do: in a stripped file it names the nearest exported function, however far.
class ElfSymbols {
 public:
  explicit ElfSymbols(const std::string& file) : input_{file, std::ios::binary} {
    Elf64_Ehdr header{};
    if (!read(header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return;
    seek(header.e_shoff);
    for (Elf64_Shdr section{}; sections_.size() < header.e_shnum && read(section);)
      sections_.push_back(section);
    section_names_ = header.e_shstrndx;
  }

  bool has_lines() {
    for (const Elf64_Shdr& section : sections_) {
      if (text(section_names_, section.sh_name) == ".debug_line") return true;
    }
    return false;
  }

  Places functions_at(const std::set<std::uint64_t>& addresses) {
    Places places;
    for (const Elf64_Shdr& table : sections_) {
      if (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) continue;
      for (const auto& [address, name] : names_at(addresses, table)) {
        places[address] = {{.function = function_name(text(table.sh_link, name))}};
      }
    }
    return places;
  }

 private:
  std::map<std::uint64_t, Elf64_Word> names_at(const std::set<std::uint64_t>& addresses,
                                               const Elf64_Shdr& table) {
    std::map<std::uint64_t, Elf64_Word> names;
    seek(table.sh_offset);
    Elf64_Sym symbol{};
    for (std::uint64_t left = table.sh_size / sizeof symbol; left > 0 && read(symbol); --left) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
      for (auto at = addresses.lower_bound(symbol.st_value);
           at != addresses.end() && *at - symbol.st_value < symbol.st_size; ++at) {
        names[*at] = symbol.st_name;
      }
    }
    return names;
  }

  std::string text(std::size_t section, std::uint64_t offset) {
    std::string found;
    if (section >= sections_.size()) return found;
    seek(sections_[section].sh_offset + offset);
    std::getline(input_, found, '\0');
    return found;
  }

  void seek(std::uint64_t offset) {
    input_.clear();
    input_.seekg(static_cast<std::streamoff>(offset));
  }

  bool read(auto& value) { return input_.read(reinterpret_cast<char*>(&value), sizeof value).good(); }

  std::ifstream input_;
  std::vector<Elf64_Shdr> sections_;
  std::size_t section_names_ = 0;
};

std::string output_of(const std::string& command) {
  std::string output;
  std::FILE* pipe = popen(command.c_str(), "re");
  if (pipe == nullptr) return output;
  for (int character = 0; (character = std::fgetc(pipe)) != EOF;) output += static_cast<char>(character);
  pclose(pipe);
  return output;
}

/// Without a "(discriminator 1)"; empty for "??:0" and "video.cu:?".
std::string known_line(std::string line) {
  line = line.substr(0, line.rfind(" (discriminator"));
  return line.ends_with(":0") || line.ends_with(":?") ? "" : line;
}

/// addr2line prints each address, and then a line with a function and one with its place for each inlining.
void add_lines(const std::string& answer, Places& places) {
  Places inlined;
  std::istringstream lines{answer};
  std::uint64_t address = 0;
  for (std::string function, line; std::getline(lines, function);) {
    if (function.starts_with("0x")) {
      address = std::strtoull(function.c_str(), nullptr, 16);
    } else if (std::getline(lines, line)) {
      inlined[address].push_back({function_name(function), known_line(line)});
    }
  }
  for (auto& [at, chain] : inlined) {
    const auto known = places.find(at);
    if (known == places.end() || chain.back().line.empty()) continue;
    // Debug information lacks the full name of a function that is local to its file.
    chain.back().function = known->second.back().function;
    known->second = std::move(chain);
  }
}

}  // namespace

Places look_up_code(const std::string& file, const std::set<std::uint64_t>& addresses) {
  ElfSymbols symbols{file};
  Places places = symbols.functions_at(addresses);
  if (!symbols.has_lines()) return places;
  for (auto next = addresses.begin(); next != addresses.end();) {
    std::ostringstream command;
    command << "addr2line --addresses --functions --inlines --exe=" << shell_quoted(file) << std::hex;
    for (std::size_t count = 0; count < kAddressesPerCommand && next != addresses.end(); ++count) {
      command << " 0x" << *next++;
    }
    add_lines(output_of(command.str() + " 2>/dev/null"), places);
  }
  return places;
}

}  // namespace gtune
