#pragma once

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <string>

namespace gtune {

/// A C++ symbol in readable form, and any other text as it is.
inline std::string demangled(const std::string& symbol) {
  // Without this test, an extern "C" kernel named `f` would be demangled as the type `float`.
  if (!symbol.starts_with("_Z")) return symbol;
  const auto release_text = [](char* text) { std::free(text); };
  const std::unique_ptr<char, decltype(release_text)> readable{
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), release_text};
  return readable ? readable.get() : symbol;
}

}  // namespace gtune
