#pragma once

#include <string>
#include <string_view>

namespace gtune {

/// Encodes the messages between gtune and its helper processes as MessagePack. wire.cpp lists the types.
template <class T>
std::string encode(const T& value);

template <class T>
T decode(std::string_view bytes);

}  // namespace gtune
