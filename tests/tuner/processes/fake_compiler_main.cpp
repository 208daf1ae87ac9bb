// gtune-fake-compiler: does what a source's text says. A result names the compiler's process.
#include <unistd.h>

#include <csignal>

#include "common/child.hpp"
#include "tuner/compile/compiler.hpp"
#include "tuner/worker/wire.hpp"

int main() try {
  using namespace gtune;
  const auto parent = channel_to_parent();
  parent->send({"Scripted 1.0", "Scripted 1.0 with options"});
  for (;;) {
    const auto source = decode<Source>(parent->receive().at(0));
    if (source.text == "die") std::raise(SIGKILL);
    if (source.text == "hang") pause();
    parent->send({encode(
        source.text == "typo"
            ? Compiled{Status::kCompileError, "a typo"}
            : Compiled{Status::kOk, "", {{"process", std::to_string(getpid())}}, "code of " + source.text})});
  }
} catch (const gtune::ChannelClosed&) {
  return 0;
}
