// Where handles keep their data: on the card, or on the host if there is none. All throw CallError.
#pragma once

#include <cstddef>
#include <string>

// NOLINTNEXTLINE(modernize-concat-nested-namespaces): C++11
namespace gtune {
namespace mex {

/// The card's name, or "CPU".
std::string device_name();
void* allocate(std::size_t bytes);
void release(void* memory) noexcept;
/// In either direction. It follows the work that is queued, and the host's side is then free for use.
void copy(void* to, const void* from, std::size_t bytes);
void wait();

}  // namespace mex
}  // namespace gtune
