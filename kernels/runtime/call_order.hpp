// Makes each call of a plan start after the previous call, whichever streams the calls use.
#pragma once

#include <optional>
#include <thread>

#include "kernels/runtime/handles.hpp"

namespace gtune::runtime {

/// Orders calls outside graph capture. It keeps only the ID of the latest stream, because the caller may
/// destroy the stream, and because the handle of the per-thread stream refers to a different stream in each
/// thread.
///
/// Recording an event after every call would slow down short calls on one stream. So only a plan's first
/// call, and the calls that follow a change of stream, record an event. If no event was recorded, the next
/// change of stream waits for all work queued on the GPU.
class CallOrder {
 public:
  cudaError_t allocate() { return create(finished_); }

  template <class Enqueue>
  cudaError_t enqueue(cudaStream_t stream, const Enqueue& enqueue) {
    unsigned long long id = 0;
    GTUNE_TRY(cudaStreamGetId(stream, &id));
    if (latest_stream_ && *latest_stream_ != id) {
      GTUNE_TRY(record_if_missing());
      GTUNE_TRY(cudaStreamWaitEvent(stream, finished_.get(), 0));
      calls_to_record_ = kCallsAfterChange;
    }
    latest_stream_ = id;
    is_recorded_ = false;
    GTUNE_TRY(enqueue());
    if (calls_to_record_ == 0) return cudaSuccess;
    --calls_to_record_;
    GTUNE_TRY(cudaEventRecord(finished_.get(), stream));
    is_recorded_ = true;
    return cudaSuccess;
  }

  /// Waits on the host for the latest call.
  cudaError_t finish() {
    if (!latest_stream_) return cudaSuccess;
    GTUNE_TRY(record_if_missing());
    GTUNE_TRY(cudaEventSynchronize(finished_.get()));
    latest_stream_.reset();
    calls_to_record_ = kCallsAfterChange;
    return cudaSuccess;
  }

 private:
  /// Calls stop recording events this soon after a change of stream, so a warm-up on another stream costs
  /// little.
  static constexpr int kCallsAfterChange = 16;

  /// The CUDA runtime cannot record an event for a whole context, so this calls the driver. Drivers before
  /// CUDA 12.5 cannot either, and the host then waits instead.
  cudaError_t record_if_missing() {
    if (is_recorded_) return cudaSuccess;
    constexpr int kFirstVersion = 12050;
    int driver = 0;
    GTUNE_TRY(cudaDriverGetVersion(&driver));
    if (driver < kFirstVersion) return cudaDeviceSynchronize();
    void* get_context = nullptr;
    void* record = nullptr;
    GTUNE_TRY(
        cudaGetDriverEntryPointByVersion("cuCtxGetCurrent", &get_context, kFirstVersion, cudaEnableDefault));
    GTUNE_TRY(
        cudaGetDriverEntryPointByVersion("cuCtxRecordEvent", &record, kFirstVersion, cudaEnableDefault));
    // Makes the context current on a new thread.
    GTUNE_TRY(cudaFree(nullptr));
    void* context = nullptr;
    GTUNE_TRY(reinterpret_cast<cudaError_t (*)(void**)>(get_context)(&context));
    return reinterpret_cast<cudaError_t (*)(void*, cudaEvent_t)>(record)(context, finished_.get());
  }

  OwnedEvent finished_;
  std::optional<unsigned long long> latest_stream_;
  bool is_recorded_ = false;  ///< Whether `finished_` was recorded after the latest call.
  int calls_to_record_ = 1;
};

/// Orders the calls of one graph capture. A captured event is only an edge of the graph, so it adds no cost
/// to a replay.
class CapturedOrder {
 public:
  cudaError_t allocate() { return create(finished_); }
  void begin_capture() { latest_stream_.reset(); }

  template <class Enqueue>
  cudaError_t enqueue(cudaStream_t stream, const Enqueue& enqueue) {
    // A capturing stream cannot be asked for its ID.
    const std::pair here{stream, std::this_thread::get_id()};
    if (latest_stream_ && *latest_stream_ != here) GTUNE_TRY(cudaStreamWaitEvent(stream, finished_.get(), 0));
    GTUNE_TRY(enqueue());
    GTUNE_TRY(cudaEventRecord(finished_.get(), stream));
    latest_stream_ = here;
    return cudaSuccess;
  }

 private:
  OwnedEvent finished_;
  std::optional<std::pair<cudaStream_t, std::thread::id>> latest_stream_;
};

}  // namespace gtune::runtime
