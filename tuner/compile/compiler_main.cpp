// gtune-compiler: one process of the compile pool.
#include <sys/resource.h>

#include <cstdio>

#include "common/child.hpp"
#include "tuner/compile/nvcc.hpp"
#include "tuner/compile/nvrtc.hpp"
#include "tuner/worker/wire.hpp"

int main() try {
  using namespace gtune;
  const auto parent = channel_to_parent();
  // The worker gets priority over the compilers, because it keeps the GPU busy.
  setpriority(PRIO_PROCESS, 0, 10);
  parent->send({nvrtc::name(), nvrtc::identity()});
  for (;;) {
    const Message request = parent->receive();
    const auto source = decode<Source>(request.at(0));
    if (!source.nvcc.empty()) lead_process_group();
    parent->send(
        {encode(source.nvcc.empty() ? nvrtc::compile(source) : compile_with_nvcc(source, request.at(1)))});
  }
} catch (const gtune::ChannelClosed&) {
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "gtune-compiler: %s\n", error.what());
  return 1;
}
