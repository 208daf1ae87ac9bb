#include "profiler/capture/inject/runtime_callbacks.hpp"

namespace gtune {

void RuntimeCallbacks::enable(CUpti_CallbackId id) {
  if (client_.enable_callback(CUPTI_CB_DOMAIN_RUNTIME_API, id)) ids_.push_back(id);
}

void RuntimeCallbacks::on_context_ending(CUcontext context) {
  {
    const std::scoped_lock lock{mutex_};
    ended_.insert(context);
    wanted_ = false;
  }
  switch_callbacks();
}

void RuntimeCallbacks::on_context_created(CUcontext context) {
  {
    const std::scoped_lock lock{mutex_};
    if (ended_.erase(context) == 0 || !ended_.empty()) return;
    wanted_ = true;
  }
  switch_callbacks();
}

/// Another thread may request the opposite state meanwhile, so this repeats until the callbacks match the
/// latest request.
void RuntimeCallbacks::switch_callbacks() {
  for (bool on = wanted_;; on = !on) {
    for (const CUpti_CallbackId id : ids_) client_.enable_callback(CUPTI_CB_DOMAIN_RUNTIME_API, id, on);
    if (on == wanted_) return;
  }
}

}  // namespace gtune
