#include "tests/profiler/capture/fake_cupti.hpp"

#include <algorithm>
#include <utility>

gtune::FakeCupti& gtune::fake_cupti() {
  static FakeCupti state;
  return state;
}

namespace {

using gtune::fake_cupti;
using gtune::FakeCupti;

CUpti_BuffersCallbackRequestFunc request_buffer = nullptr;
CUpti_BuffersCallbackCompleteFunc complete_buffer = nullptr;

template <typename Value>
CUptiResult answer(Value* out, Value value) {
  *out = value;
  return CUPTI_SUCCESS;
}

/// Fails on a buffer that the real one would misread: misaligned, or not cleared as promised.
CUptiResult deliver(const FakeCupti::Pending& record) {
  std::uint8_t* buffer = nullptr;
  std::size_t bytes = 0;
  std::size_t max_records = 0;
  request_buffer(&buffer, &bytes, &max_records);
  if (reinterpret_cast<std::uintptr_t>(buffer) % ACTIVITY_RECORD_ALIGNMENT != 0 ||
      bytes < record.bytes.size() || buffer[0] != 0) {
    return CUPTI_ERROR_INVALID_PARAMETER;
  }
  std::ranges::copy(record.bytes, buffer);
  complete_buffer(nullptr, 0, buffer, bytes, record.bytes.size());
  return CUPTI_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
CUptiResult cuptiGetVersion(std::uint32_t* version) { return answer(version, fake_cupti().api_version); }

CUptiResult cuptiGetResultString(CUptiResult /*result*/, const char** text) {
  return answer(text, "AN_ERROR");
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, std::uint32_t id, const char** name) {
  const auto known = fake_cupti().function_names.find({domain, id});
  return known == fake_cupti().function_names.end() ? CUPTI_ERROR_INVALID_PARAMETER
                                                    : answer(name, known->second);
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* /*handle*/, CUpti_CallbackFunc callback, void* data) {
  if (fake_cupti().subscriber != nullptr) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  fake_cupti().subscriber = callback;
  fake_cupti().subscriber_data = data;
  return fake_cupti().subscribe_result;
}

CUptiResult cuptiEnableDomain(std::uint32_t /*enable*/, CUpti_SubscriberHandle /*handle*/,
                              CUpti_CallbackDomain /*domain*/) {
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(std::uint32_t enable, CUpti_SubscriberHandle /*handle*/,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  if (enable != 0) {
    fake_cupti().callbacks.emplace(domain, id);
  } else {
    fake_cupti().callbacks.erase({domain, id});
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetStreamIdEx(CUcontext /*context*/, CUstream /*stream*/, std::uint8_t /*is_per_thread*/,
                               std::uint32_t* id) {
  *id = 7;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSetThreadIdType(CUpti_ActivityThreadIdType /*type*/) { return CUPTI_SUCCESS; }

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute /*attribute*/, std::size_t* /*bytes*/,
                                      void* /*value*/) {
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc clock) {
  return fake_cupti().enabled.empty() ? answer(&fake_cupti().clock, clock) : CUPTI_ERROR_INVALID_OPERATION;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  request_buffer = request;
  complete_buffer = complete;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityConfigureUnifiedMemoryCounter(CUpti_ActivityUnifiedMemoryCounterConfig* /*counters*/,
                                                       std::uint32_t /*count*/) {
  const bool too_late = fake_cupti().enabled.contains(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
  return too_late ? CUPTI_ERROR_INVALID_OPERATION : fake_cupti().paging_result;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  fake_cupti().enabled.insert(kind);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  fake_cupti().enabled.erase(kind);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t flag) {
  const std::scoped_lock lock{fake_cupti().mutex};
  auto& pending = fake_cupti().pending;
  if (flag == 0 && std::ranges::any_of(pending, &FakeCupti::Pending::unfinished)) return CUPTI_SUCCESS;
  for (FakeCupti::Pending& record : std::exchange(pending, {})) {
    if (record.flushes_late-- > 0) {
      pending.push_back(std::move(record));
    } else if (const CUptiResult result = deliver(record); result != CUPTI_SUCCESS) {
      return result;
    }
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t /*valid_bytes*/,
                                       CUpti_Activity** record) {
  if (*record != nullptr) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = reinterpret_cast<CUpti_Activity*>(buffer);
  return (*record)->kind == CUPTI_ACTIVITY_KIND_INVALID ? CUPTI_ERROR_INVALID_KIND : CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, std::uint32_t /*stream*/,
                                              std::size_t* dropped) {
  const std::scoped_lock lock{fake_cupti().mutex};
  return answer(dropped, std::exchange(fake_cupti().dropped, 0));
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
