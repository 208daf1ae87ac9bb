#include "tuner/worker/gpu_lock.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include <cstdio>
#include <system_error>
#include <thread>

#include "common/interrupt.hpp"

namespace gtune {

// The lock is the name of a Linux abstract socket, on which nothing listens. Unlike a file, it needs no
// shared folder and leaves nothing behind.
GpuLock::GpuLock(const DeviceInfo& device) {
  if (device.kind == DeviceKind::kCpu || may_share_gpu()) return;
  const int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (descriptor < 0) throw std::system_error{errno, std::generic_category(), "locking the GPU"};
  socket_ = std::make_unique<Channel>(descriptor);
  sockaddr_un address{AF_UNIX, {}};
  ("gtune/" + device.uuid).copy(&address.sun_path[1], sizeof address.sun_path - 1);
  for (bool has_told = false;
       bind(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0; has_told = true) {
    if (errno != EADDRINUSE) throw std::system_error{errno, std::generic_category(), "locking the GPU"};
    if (!has_told)
      std::fprintf(stderr, "Another gtune is timing on this %s; waiting for it.\n", device.name.c_str());
    std::this_thread::sleep_for(std::chrono::milliseconds{100});
    throw_if_interrupted();
  }
}

}  // namespace gtune
