#pragma once

#include <string>
#include <string_view>

namespace gtune {

/// What passes between gtune and its helpers, as MessagePack. wire.cpp lists the types.
template <class T>
std::string encode(const T& value);

template <class T>
T decode(std::string_view bytes);

}  // namespace gtune
