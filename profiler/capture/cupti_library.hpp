#pragma once

#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_result.h>
#include <cupti_version.h>

#include <cstdint>
#include <string>

namespace gtune {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define GTUNE_CUPTI_FUNCTION(member, function) \
  decltype(&function) member = reinterpret_cast<decltype(&function)>(find(#function))
// NOLINTEND(bugprone-macro-parentheses)

/// The CUPTI functions that gtune calls. The library is loaded at run time so that gtune starts without it.
///
/// Construction loads the file that GTUNE_CUPTI_LIBRARY names, or else the CUPTI that matches the headers:
/// the one that the process has already, or one from the toolkit of the build, the loader's path or
/// /usr/local/cuda. It is never unloaded. Throws TracingUnavailable.
struct CuptiLibrary {
  CuptiLibrary();

  void* handle;
  std::uint32_t api_version = checked_version();

  GTUNE_CUPTI_FUNCTION(get_result_string, cuptiGetResultString);
  GTUNE_CUPTI_FUNCTION(get_callback_name, cuptiGetCallbackName);
  GTUNE_CUPTI_FUNCTION(subscribe, cuptiSubscribe);
  GTUNE_CUPTI_FUNCTION(enable_domain, cuptiEnableDomain);
  GTUNE_CUPTI_FUNCTION(enable_callback, cuptiEnableCallback);
  GTUNE_CUPTI_FUNCTION(set_thread_id_type, cuptiSetThreadIdType);
  GTUNE_CUPTI_FUNCTION(get_stream_id, cuptiGetStreamIdEx);
  GTUNE_CUPTI_FUNCTION(set_attribute, cuptiActivitySetAttribute);
  GTUNE_CUPTI_FUNCTION(register_clock, cuptiActivityRegisterTimestampCallback);
  GTUNE_CUPTI_FUNCTION(register_buffer_callbacks, cuptiActivityRegisterCallbacks);
  GTUNE_CUPTI_FUNCTION(configure_unified_memory, cuptiActivityConfigureUnifiedMemoryCounter);
  GTUNE_CUPTI_FUNCTION(enable, cuptiActivityEnable);
  GTUNE_CUPTI_FUNCTION(disable, cuptiActivityDisable);
  GTUNE_CUPTI_FUNCTION(flush_all, cuptiActivityFlushAll);
  GTUNE_CUPTI_FUNCTION(get_next_record, cuptiActivityGetNextRecord);
  GTUNE_CUPTI_FUNCTION(take_dropped_count, cuptiActivityGetNumDroppedRecords);

  [[nodiscard]] std::string name_of(CUptiResult result) const;

 private:
  [[nodiscard]] void* find(const char* name) const;
  [[nodiscard]] std::uint32_t checked_version() const;
};

/// The toolkit release that a CUPTI API version came with.
[[nodiscard]] std::string cupti_release(std::uint32_t api_version);

}  // namespace gtune
