#include "common/channel.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

#include "common/interrupt.hpp"

namespace gtune {

Channel::~Channel() { close(descriptor_); }

void Channel::shut_down() const { shutdown(descriptor_, SHUT_RDWR); }

void Channel::write_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (written < 0 && errno != EINTR) throw ChannelClosed{};
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

void Channel::read_all(char* to, std::size_t bytes, Clock::time_point deadline) const {
  constexpr int kInterruptCheckMs = 50;
  while (bytes > 0) {
    pollfd watched{descriptor_, POLLIN, 0};
    const bool readable = poll(&watched, 1, kInterruptCheckMs) > 0;
    throw_if_interrupted();
    if (!readable) {
      if (Clock::now() > deadline) throw ChannelTimeout{};
      continue;
    }
    const ssize_t got = read(descriptor_, to, bytes);
    if (got <= 0) throw ChannelClosed{};
    to += got;
    bytes -= static_cast<std::size_t>(got);
  }
}

void Channel::send(std::initializer_list<std::string_view> parts) const {
  std::vector<std::uint64_t> header{parts.size()};
  for (const std::string_view part : parts) header.push_back(part.size());
  write_all({reinterpret_cast<const char*>(header.data()), header.size() * sizeof(std::uint64_t)});
  for (const std::string_view part : parts) write_all(part);
}

Message Channel::receive(std::optional<Seconds> timeout) const {
  const auto deadline = timeout ? Clock::now() + std::chrono::duration_cast<Clock::duration>(*timeout)
                                : Clock::time_point::max();
  std::uint64_t count = 0;
  read_all(reinterpret_cast<char*>(&count), sizeof count, deadline);
  std::vector<std::uint64_t> sizes(count);
  read_all(reinterpret_cast<char*>(sizes.data()), count * sizeof count, deadline);
  Message message;
  for (const std::uint64_t size : sizes) read_all(message.emplace_back(size, '\0').data(), size, deadline);
  return message;
}

}  // namespace gtune
