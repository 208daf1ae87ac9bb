// Any family's documented C calls behind one interface.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "kernels/library/any_plan.hpp"

namespace gtune {

/// Its calls throw CallError. A family with one input ignores the second.
struct BoundPlan {
  std::function<void(const void* in, const void* second, void* out, long long frames)> run;
  std::function<void(const void* in, const void* second, void* out, void* stream)> run_device;
  gtune_device device;
  std::string description;
};

using LastError = const char* (*)();

inline void throw_if_failed(gtune_status status, LastError last_error) {
  if (status != GTUNE_OK) throw CallError{status, last_error()};
}

template <class Last>
using BoundCall = std::function<void(const void*, const void*, void*, Last)>;

template <class Plan, class Last>
BoundCall<Last> bound(const std::shared_ptr<Plan>& plan,
                      gtune_status (*call)(Plan*, const void*, void*, Last), LastError last_error) {
  return [=](const void* in, const void* /*second*/, void* out, Last last) {
    throw_if_failed(call(plan.get(), in, out, last), last_error);
  };
}

template <class Plan, class Last>
BoundCall<Last> bound(const std::shared_ptr<Plan>& plan,
                      gtune_status (*call)(Plan*, const void*, const void*, void*, Last),
                      LastError last_error) {
  return [=](const void* in, const void* second, void* out, Last last) {
    throw_if_failed(call(plan.get(), in, second, out, last), last_error);
  };
}

}  // namespace gtune

/// Takes the plan's type, such as gtune_smooth, and what its `create` takes after the plan.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is part of names
#define GTUNE_BOUND_PLAN(name, ...)                                                         \
  [&]() -> gtune::BoundPlan {                                                               \
    name* made = nullptr;                                                                   \
    gtune::throw_if_failed(name##_create(&made, __VA_ARGS__), name##_last_error);           \
    const std::shared_ptr<name> owner{made, name##_destroy};                                \
    return {gtune::bound(owner, name##_run, name##_last_error),                             \
            gtune::bound(owner, name##_run_device, name##_last_error), name##_device(made), \
            name##_describe(made)};                                                         \
  }()
// NOLINTEND(bugprone-macro-parentheses)
