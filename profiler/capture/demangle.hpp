#pragma once

#include <cxxabi.h>

#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>

namespace gtune {

/// "a::b<...>(SYMBOL)" for a template whose symbol is too long for the C++ library, as CUTLASS's are. The
/// symbol keeps it apart from its siblings, and drops out of a short name.
inline std::string outline_of_symbol(const std::string& symbol) {
  std::string name;
  const char* rest = symbol.c_str() + (symbol.starts_with("_ZN") ? 3 : 2);
  while (*rest >= '1' && *rest <= '9') {
    char* part = nullptr;
    const std::size_t length = std::strtoul(rest, &part, 10);
    if (length > std::strlen(part)) return symbol;
    name.append(name.empty() ? "" : "::").append(part, length);
    rest = part + length;
  }
  return name.empty() || *rest != 'I' ? symbol : name + "<...>(" + symbol + ")";
}

/// A C++ symbol in readable form, and any other text as it is.
inline std::string demangled(const std::string& symbol) {
  // Without this test, an extern "C" kernel named `f` would be demangled as the type `float`.
  if (!symbol.starts_with("_Z")) return symbol;
  const auto release_text = [](char* text) { std::free(text); };
  const std::unique_ptr<char, decltype(release_text)> readable{
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), release_text};
  return readable ? readable.get() : outline_of_symbol(symbol);
}

}  // namespace gtune
