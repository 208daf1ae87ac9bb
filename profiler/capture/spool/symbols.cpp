#include "profiler/capture/spool/spool_reader.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <memory>

#include "profiler/capture/demangle.hpp"

namespace gtune {
namespace {

using Addresses = std::set<std::uint64_t>;
using Places = std::map<std::uint64_t, std::vector<SourcePlace>>;
/// The inlined calls that contain each address, from the outermost in.
using InlinedCalls = std::map<std::uint64_t, std::vector<Dwarf_Die>>;

/// libdw's standard search for separate debug files may download them, so no search is made.
constexpr Dwfl_Callbacks kNoSearch{.find_debuginfo = [](auto... /*unused*/) { return -1; }};

/// Drops the suffix that marks a compiler's copy of a function, such as .isra.0 or .cold.
std::string function_name(const std::string& symbol) { return demangled(symbol.substr(0, symbol.find('.'))); }

Addresses addresses_between(const Addresses& addresses, std::uint64_t start, std::uint64_t end) {
  return {addresses.lower_bound(start), addresses.lower_bound(std::max(start, end))};
}

/// Reads the symbol table once. dwfl_module_addrname would read all of it for each address.
Places functions_at(Dwfl_Module* module, const Addresses& addresses) {
  Places places;
  const int count = dwfl_module_getsymtab(module);
  for (int i = 0; i < count; ++i) {
    GElf_Sym symbol{};
    GElf_Addr start = 0;
    const char* name = dwfl_module_getsym_info(module, i, &symbol, &start, nullptr, nullptr, nullptr);
    if (name == nullptr || GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) continue;
    for (const std::uint64_t address : addresses_between(addresses, start, start + symbol.st_size))
      places[address] = {{.function = function_name(name)}};
  }
  return places;
}

Addresses addresses_in(Dwarf_Die& scope, const Addresses& addresses) {
  Addresses inside;
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&scope, next, &base, &start, &end)) > 0;) {
    // The linker moves the ranges of the functions that it discards to address 0.
    if (start != 0) inside.merge(addresses_between(addresses, start, end));
  }
  return inside;
}

/// Visits every entry, because dwarf_getscopes misses functions that are defined in namespaces and lambdas.
void find_inlined_calls(Dwarf_Die& scope, const Addresses& addresses, InlinedCalls& calls) {
  Dwarf_Die child{};
  for (int status = dwarf_child(&scope, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
    if (dwarf_tag(&child) == DW_TAG_inlined_subroutine) {
      for (const std::uint64_t address : addresses_in(child, addresses)) calls[address].push_back(child);
    }
    find_inlined_calls(child, addresses, calls);
  }
}

SourceLine source_line(const char* file, Dwarf_Word line) {
  return file == nullptr || line == 0 ? SourceLine{} : SourceLine{file, static_cast<int>(line)};
}

SourceLine line_at(Dwarf_Die& unit, std::uint64_t address) {
  Dwarf_Line* line = dwarf_getsrc_die(&unit, address);
  int number = 0;
  if (dwarf_lineno(line, &number) != 0) return {};
  return source_line(dwarf_linesrc(line, nullptr, nullptr), static_cast<Dwarf_Word>(number));
}

SourceLine line_of_call(Dwarf_Die& unit, Dwarf_Die& call) {
  Dwarf_Files* files = nullptr;
  Dwarf_Attribute attribute{};
  Dwarf_Word file = 0;
  Dwarf_Word line = 0;
  const bool is_known = dwarf_getsrcfiles(&unit, &files, nullptr) == 0 &&
                        dwarf_formudata(dwarf_attr(&call, DW_AT_call_file, &attribute), &file) == 0 &&
                        dwarf_formudata(dwarf_attr(&call, DW_AT_call_line, &attribute), &line) == 0;
  return is_known ? source_line(dwarf_filesrc(files, file, nullptr, nullptr), line) : SourceLine{};
}

std::string callee_of(Dwarf_Die& call) {
  for (const unsigned name : {DW_AT_linkage_name, DW_AT_name}) {
    Dwarf_Attribute attribute{};
    if (const char* text = dwarf_formstring(dwarf_attr_integrate(&call, name, &attribute)))
      return function_name(text);
  }
  return "";
}

/// The outermost function keeps its symbol's name, which is complete even if it is local to its file.
void add_source_lines(Dwarf_Die& unit, const Addresses& addresses, Places& places) {
  InlinedCalls calls;
  find_inlined_calls(unit, addresses, calls);
  for (const std::uint64_t address : addresses) {
    const auto known = places.find(address);
    if (known == places.end()) continue;
    std::vector<SourcePlace> chain{{.function = known->second.back().function}};
    for (Dwarf_Die& call : calls[address]) {
      chain.back().source = line_of_call(unit, call);
      chain.push_back({.function = callee_of(call)});
    }
    chain.back().source = line_at(unit, address);
    known->second.assign(chain.rbegin(), chain.rend());
  }
}

}  // namespace

Places look_up_code(const std::string& file, const Addresses& addresses) {
  const std::unique_ptr<Dwfl, decltype(&dwfl_end)> session{dwfl_begin(&kNoSearch), dwfl_end};
  // With a base of 0, the module has the addresses that the file states.
  Dwfl_Module* module = session ? dwfl_report_elf(session.get(), "", file.c_str(), -1, 0, true) : nullptr;
  if (module == nullptr) return {};
  dwfl_report_end(session.get(), nullptr, nullptr);

  Places places = functions_at(module, addresses);
  // Each unit is asked in turn, because clang writes no index of addresses.
  Dwarf_Addr bias = 0;
  for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module, unit, &bias)) != nullptr;) {
    if (const Addresses inside = addresses_in(*unit, addresses); !inside.empty())
      add_source_lines(*unit, inside, places);
  }
  return places;
}

}  // namespace gtune
