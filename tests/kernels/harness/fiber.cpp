#include "tests/kernels/harness/fiber.hpp"

#include <boost/context/protected_fixedsize_stack.hpp>
#include <utility>

// Declared here because clang-tidy may be installed without the sanitizers' headers.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void __sanitizer_start_switch_fiber(void** fake_stack, const void* bottom, std::size_t bytes);
void __sanitizer_finish_switch_fiber(void* fake_stack, const void** old_bottom, std::size_t* old_bytes);

/// A fake stack for each of 1024 fibers is slow, and the leak check fails wherever ptrace is forbidden.
const char* __asan_default_options() { return "detect_stack_use_after_return=0:detect_leaks=0"; }
}
// NOLINTEND(readability-identifier-naming)

namespace gtune::harness {
namespace {

/// A sanitizer writes its report on the stack of the thread at fault.
constexpr std::size_t kStackBytes = std::size_t{256} << 10U;

}  // namespace

Fiber::Fiber(std::function<void()> task) : task_{std::move(task)} {
  boost::context::protected_fixedsize_stack allocator{kStackBytes};
  stack_ = allocator.allocate();
  self_ = {std::allocator_arg, boost::context::preallocated{stack_.sp, stack_.size, stack_}, allocator,
           [this](boost::context::fiber&& caller) { return serve(std::move(caller)); }};
}

// Boost would unwind a suspended fiber behind the sanitizer's back, so it is made to return instead.
Fiber::~Fiber() {
  retiring_ = true;
  resume();
}

void Fiber::resume() {
  void* fake_stack = nullptr;
  __sanitizer_start_switch_fiber(&fake_stack, static_cast<char*>(stack_.sp) - stack_.size, stack_.size);
  self_ = std::move(self_).resume();
  __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
}

void Fiber::suspend() {
  void* fake_stack = nullptr;
  __sanitizer_start_switch_fiber(&fake_stack, caller_stack_, caller_stack_bytes_);
  caller_ = std::move(caller_).resume();
  __sanitizer_finish_switch_fiber(fake_stack, &caller_stack_, &caller_stack_bytes_);
}

boost::context::fiber Fiber::serve(boost::context::fiber&& caller) {
  __sanitizer_finish_switch_fiber(nullptr, &caller_stack_, &caller_stack_bytes_);
  caller_ = std::move(caller);
  while (!retiring_) {
    task_();
    suspend();
  }
  __sanitizer_start_switch_fiber(nullptr, caller_stack_, caller_stack_bytes_);
  return std::move(caller_);
}

}  // namespace gtune::harness
