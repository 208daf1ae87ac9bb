#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "common/clock.hpp"

namespace gtune {

using Message = std::vector<std::string>;

class ChannelClosed : public std::runtime_error {
 public:
  ChannelClosed() : std::runtime_error{"the other process closed its end"} {}
};

class ChannelTimeout : public std::runtime_error {
 public:
  ChannelTimeout() : std::runtime_error{"the other process did not answer in time"} {}
};

/// One end of a socket that carries whole messages. A wait throws Interrupted after Ctrl-C.
class Channel {
 public:
  explicit Channel(int descriptor) : descriptor_{descriptor} {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  void send(std::initializer_list<std::string_view> parts) const;
  [[nodiscard]] Message receive(std::optional<Seconds> timeout = {}) const;

  /// Makes a `receive` on another thread throw ChannelClosed.
  void shut_down() const;

 private:
  void write_all(std::string_view bytes) const;
  void read_all(char* to, std::size_t bytes, Clock::time_point deadline) const;

  int descriptor_;
};

}  // namespace gtune
