// The hardware counters that are read, by CUPTI's names. Each may be absent from a launch's Counters.
#pragma once

#include <array>

namespace gtune::metric {

constexpr const char* kNanoseconds = "gpu__time_duration.sum";
constexpr const char* kActiveCycles = "sm__cycles_active.avg";
constexpr const char* kMostActiveCycles = "sm__cycles_active.max";
constexpr const char* kResidentWarps = "sm__warps_active.avg.per_cycle_active";
constexpr const char* kInstructions = "smsp__inst_executed.sum";
constexpr const char* kThreadInstructions = "smsp__thread_inst_executed_pred_on.sum";

// The utilization of each unit, in percent of its peak.
constexpr const char* kIssueBusy = "smsp__issue_active.avg.pct_of_peak_sustained_elapsed";
constexpr const char* kFloatBusy = "sm__pipe_fma_cycles_active.avg.pct_of_peak_sustained_elapsed";
constexpr const char* kIntegerBusy = "sm__pipe_alu_cycles_active.avg.pct_of_peak_sustained_elapsed";
constexpr const char* kDoubleBusy = "sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed";
constexpr const char* kTensorBusy = "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed";
constexpr const char* kSpecialBusy = "sm__inst_executed_pipe_xu.avg.pct_of_peak_sustained_elapsed";
constexpr const char* kConstantBusy = "idc__request_cycles_active.avg.pct_of_peak_sustained_elapsed";
constexpr const char* kL1Busy = "l1tex__data_pipe_lsu_wavefronts.avg.pct_of_peak_sustained_elapsed";
constexpr const char* kL2Busy = "lts__throughput.avg.pct_of_peak_sustained_elapsed";
constexpr const char* kMemoryBusy = "dram__throughput.avg.pct_of_peak_sustained_elapsed";
// Atomics on one address all go to one slice of L2, so these compare the busiest slice with the mean.
constexpr const char* kAtomicsBusy = "lts__d_atomic_input_cycles_active.avg.pct_of_peak_sustained_elapsed";
constexpr const char* kMostAtomicsBusy =
    "lts__d_atomic_input_cycles_active.max.pct_of_peak_sustained_elapsed";

constexpr const char* kConstantHits = "idc__request_hit_rate.pct";
constexpr const char* kMemoryReadBytes = "dram__bytes_read.sum";
constexpr const char* kMemoryWrittenBytes = "dram__bytes_write.sum";
constexpr const char* kL2ReadBytes = "l1tex__m_xbar2l1tex_read_bytes.sum";
constexpr const char* kL2WrittenBytes = "l1tex__m_l1tex2xbar_write_bytes.sum";

// A request is one warp's access, and a sector is 32 bytes.
constexpr const char* kLoadRequests = "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum";
constexpr const char* kStoreRequests = "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum";
constexpr const char* kLoadSectors = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum";
constexpr const char* kStoreSectors = "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum";
// Only these metrics distinguish a wide access from a scattered one. They need an extra pass with
// instrumented code.
constexpr const char* kLoadedBytes = "smsp__sass_data_bytes_mem_global_op_ld.sum";
constexpr const char* kCopiedBytes = "smsp__sass_data_bytes_mem_global_op_ldgsts.sum";  // To shared memory.
constexpr const char* kStoredBytes = "smsp__sass_data_bytes_mem_global_op_st.sum";
constexpr const char* kLocalLoadSectors = "l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum";
constexpr const char* kLocalStoreSectors = "l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum";
// An atomic whose result is not used is a reduction.
constexpr const char* kAtomicRequests = "l1tex__t_requests_pipe_lsu_mem_global_op_atom.sum";
constexpr const char* kReductionRequests = "l1tex__t_requests_pipe_lsu_mem_global_op_red.sum";

// A wavefront is one cycle of the unit that serves L1 and shared memory.
constexpr const char* kWavefronts = "l1tex__data_pipe_lsu_wavefronts.sum";
constexpr const char* kSharedWavefronts = "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum";

constexpr const char* kLoadConflicts = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum";
constexpr const char* kStoreConflicts = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum";

// The cycles that a warp spends on each instruction: in total, and for each stall reason.
constexpr const char* kWarpCycles = "smsp__average_warp_latency_per_inst_issued.ratio";
constexpr const char* kMemoryWait =
    "smsp__average_warps_issue_stalled_long_scoreboard_per_issue_active.ratio";
constexpr const char* kSharedWait =
    "smsp__average_warps_issue_stalled_short_scoreboard_per_issue_active.ratio";
constexpr const char* kResultWait = "smsp__average_warps_issue_stalled_wait_per_issue_active.ratio";
constexpr const char* kBarrierWait = "smsp__average_warps_issue_stalled_barrier_per_issue_active.ratio";
constexpr const char* kConstantWait = "smsp__average_warps_issue_stalled_imc_miss_per_issue_active.ratio";

// clang-format off
inline constexpr std::array kAll{
    kNanoseconds, kActiveCycles, kMostActiveCycles, kResidentWarps, kInstructions, kThreadInstructions,
    kIssueBusy, kFloatBusy, kIntegerBusy, kDoubleBusy, kTensorBusy, kSpecialBusy, kConstantBusy, kL1Busy,
    kL2Busy, kMemoryBusy, kConstantHits, kMemoryReadBytes, kMemoryWrittenBytes, kL2ReadBytes,
    kL2WrittenBytes, kLoadRequests, kStoreRequests, kLoadSectors, kStoreSectors, kLoadedBytes, kStoredBytes,
    kLocalLoadSectors, kLocalStoreSectors, kWavefronts, kSharedWavefronts, kLoadConflicts, kStoreConflicts,
    kWarpCycles, kMemoryWait, kSharedWait, kResultWait, kBarrierWait, kConstantWait, kCopiedBytes,
    kAtomicsBusy, kMostAtomicsBusy, kAtomicRequests, kReductionRequests};
// clang-format on

/// Another name that some chips use for a metric. The value is stored under the usual name.
struct Alias {
  const char* usual;
  const char* other;
};
inline constexpr std::array kAliases{Alias{kMemoryReadBytes, "dram__bytes_op_read.sum"},
                                     Alias{kMemoryWrittenBytes, "dram__bytes_op_write.sum"}};

}  // namespace gtune::metric
