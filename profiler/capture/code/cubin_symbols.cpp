#include "profiler/capture/code/cubin_symbols.hpp"

#include <elf.h>

#include <cstring>
#include <stdexcept>

namespace gtune {
namespace {

/// Throws std::out_of_range.
template <class Record>
Record record_at(std::string_view bytes, std::size_t offset) {
  if (bytes.substr(offset).size() < sizeof(Record)) throw std::out_of_range{"a record is cut off"};
  Record record{};
  std::memcpy(&record, &bytes[offset], sizeof record);
  return record;
}

std::string_view text_at(std::string_view strings, std::size_t offset) {
  strings = strings.substr(offset);
  return strings.substr(0, strings.find('\0'));
}

/// Everything throws std::out_of_range if the cubin is damaged.
struct Sections {
  explicit Sections(std::string_view bytes) : cubin{bytes}, header{record_at<Elf64_Ehdr>(bytes, 0)} {
    if (!cubin.starts_with(ELFMAG)) throw std::out_of_range{"it is no ELF file"};
    names = contents_of(at(header.e_shstrndx));
  }

  [[nodiscard]] Elf64_Shdr at(std::size_t index) const {
    return record_at<Elf64_Shdr>(cubin, header.e_shoff + index * sizeof(Elf64_Shdr));
  }
  [[nodiscard]] std::string_view contents_of(const Elf64_Shdr& section) const {
    return cubin.substr(section.sh_offset, section.sh_size);
  }
  [[nodiscard]] std::string_view name_of(const Elf64_Shdr& section) const {
    return text_at(names, section.sh_name);
  }
  [[nodiscard]] std::string_view named(std::string_view name) const {
    for (std::size_t index = 0; index < header.e_shnum; ++index) {
      if (name_of(at(index)) == name) return contents_of(at(index));
    }
    return {};
  }

  std::string_view cubin;
  Elf64_Ehdr header;
  std::string_view names;
};

constexpr std::string_view kLineTable = ".debug_line";

}  // namespace

int architecture_of_cubin(std::string_view cubin) try {
  constexpr int kFirstAbiWithSecondByte = 8;
  const Elf64_Ehdr header = Sections{cubin}.header;
  if (header.e_machine != EM_CUDA) return 0;
  return static_cast<int>(
      header.e_flags >> (header.e_ident[EI_ABIVERSION] >= kFirstAbiWithSecondByte ? 8U : 0U) & 0xffU);
} catch (const std::out_of_range&) {
  return 0;
}

bool has_line_table(std::string_view cubin) try {
  return !Sections{cubin}.named(kLineTable).empty();
} catch (const std::out_of_range&) {
  return false;
}

std::string line_table_of(std::string_view cubin) try {
  const Sections sections{cubin};
  std::string lines{sections.named(kLineTable)};
  for (std::size_t index = 0; index < sections.header.e_shnum; ++index) {
    const Elf64_Shdr table = sections.at(index);
    if ((table.sh_type != SHT_REL && table.sh_type != SHT_RELA) ||
        sections.name_of(sections.at(table.sh_info)) != kLineTable)
      continue;
    const std::string_view entries = sections.contents_of(table);
    const bool has_addend = table.sh_type == SHT_RELA;
    for (std::size_t at = 0; at < entries.size(); at += has_addend ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel)) {
      const auto entry = record_at<Elf64_Rel>(entries, at);
      const auto symbol = record_at<Elf64_Sym>(sections.contents_of(sections.at(table.sh_link)),
                                               ELF64_R_SYM(entry.r_info) * sizeof(Elf64_Sym));
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
      const auto addend = has_addend ? record_at<std::uint64_t>(entries, at + sizeof entry)
                                     : record_at<std::uint64_t>(lines, entry.r_offset);
      const std::uint64_t offset = sections.at(symbol.st_shndx).sh_offset + symbol.st_value + addend;
      lines.replace(entry.r_offset, sizeof offset, reinterpret_cast<const char*>(&offset), sizeof offset);
    }
  }
  return lines;
} catch (const std::out_of_range&) {
  return {};
}

std::vector<CubinSymbol> symbols_of_cubin(std::string_view cubin) try {
  const Sections sections{cubin};
  std::vector<CubinSymbol> symbols;
  for (std::size_t index = 0; index < sections.header.e_shnum; ++index) {
    const Elf64_Shdr table = sections.at(index);
    for (std::size_t at = 0; table.sh_type == SHT_SYMTAB && at < table.sh_size; at += sizeof(Elf64_Sym)) {
      const auto symbol = record_at<Elf64_Sym>(sections.contents_of(table), at);
      if (symbol.st_size == 0 || symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= sections.header.e_shnum)
        continue;
      const Elf64_Shdr home = sections.at(symbol.st_shndx);
      const std::string_view home_name = sections.name_of(home);
      const bool is_function = ELF64_ST_TYPE(symbol.st_info) == STT_FUNC;
      // The other constant banks hold a kernel's arguments and the compiler's own numbers.
      if (!is_function && !home_name.starts_with(".nv.global") && home_name != ".nv.constant3") continue;
      symbols.push_back(
          {std::string{text_at(sections.contents_of(sections.at(table.sh_link)), symbol.st_name)},
           is_function,
           home_name == ".nv.global" ? std::string_view{}
                                     : sections.contents_of(home).substr(symbol.st_value, symbol.st_size)});
    }
  }
  return symbols;
} catch (const std::out_of_range&) {
  return {};
}

}  // namespace gtune
