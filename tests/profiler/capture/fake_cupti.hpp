#pragma once

#include <cupti_activity.h>
#include <cupti_version.h>

#include <cstdint>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

namespace gtune {

/// The state of the fake CUPTI. Like the real one, it refuses to be set up in the wrong order, and a
/// plain flush withholds everything while one record is unfinished.
struct FakeCupti {
  static constexpr std::size_t kRecordBytes = 512;

  struct Pending {
    std::vector<std::uint8_t> bytes = std::vector<std::uint8_t>(kRecordBytes);
    int flushes_late = 0;
    bool unfinished = false;
  };

  template <typename Layout>
  Pending& add(const Layout& record) {
    static_assert(sizeof record <= kRecordBytes);
    std::memcpy(pending.emplace_back().bytes.data(), &record, sizeof record);
    return pending.back();
  }

  std::mutex mutex;  ///< Hold it to change `pending` or `dropped` while another thread may flush.
  std::vector<Pending> pending;
  std::size_t dropped = 0;
  std::uint32_t api_version = CUPTI_API_VERSION;
  std::map<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>, const char*> function_names;
  CUptiResult subscribe_result = CUPTI_SUCCESS;
  CUptiResult paging_result = CUPTI_SUCCESS;

  std::set<CUpti_ActivityKind> enabled;
  std::set<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>> callbacks;
  CUpti_TimestampCallbackFunc clock = nullptr;
  CUpti_CallbackFunc subscriber = nullptr;
  void* subscriber_data = nullptr;
};

FakeCupti& fake_cupti();

}  // namespace gtune
