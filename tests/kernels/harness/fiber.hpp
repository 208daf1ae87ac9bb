#pragma once

#include <boost/context/fiber.hpp>
#include <cstddef>
#include <functional>

namespace gtune::harness {

/// A stack of its own that calls `task` over and over. AddressSanitizer is told of every switch.
class Fiber {
 public:
  /// `task` must not throw.
  explicit Fiber(std::function<void()> task);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  /// No call of the task may be under way.
  ~Fiber();

  /// Starts or continues a call of the task, until that ends or suspends.
  void resume();
  /// For the task: returns from `resume`.
  void suspend();

 private:
  boost::context::fiber serve(boost::context::fiber&& caller);

  std::function<void()> task_;
  bool retiring_ = false;
  boost::context::stack_context stack_;
  const void* caller_stack_ = nullptr;
  std::size_t caller_stack_bytes_ = 0;
  boost::context::fiber self_;
  boost::context::fiber caller_;
};

}  // namespace gtune::harness
