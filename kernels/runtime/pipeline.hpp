// Moves a batch through a job in every memory mode. The tuner times this code, and exports the same source.
#pragma once

#include <optional>

#include "kernels/runtime/copy_team.hpp"
#include "kernels/runtime/cuda_backend.hpp"
#include "kernels/runtime/transfer.hpp"

namespace gtune::runtime {

/// Hooks through which the tuner reuses and poisons memory, and traces the host's copies.
class Host {
 public:
  Host() = default;
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  virtual ~Host() = default;

  virtual cudaError_t gpu_memory(Allocation& owner, std::size_t bytes) {
    return allocate_on_gpu(owner, bytes);
  }
  virtual cudaError_t pinned_memory(Allocation& owner, std::size_t bytes) {
    return allocate_pinned(owner, bytes);
  }
  virtual void stage(CopyTeam& team, std::byte* to, const std::byte* from, std::size_t bytes) {
    team.copy(to, from, bytes);
  }
};

class Pipeline {
 public:
  Pipeline(CudaBackend& backend, Host& host, Job job, const Transfer& transfer)
      : backend_{backend}, host_{host}, job_{std::move(job)}, transfer_{transfer} {}

  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline() {
    for (const StreamSlot& slot : slots_) {
      backend_.fft_plans().release_within(slot.own.scratch,
                                          static_cast<std::size_t>(transfer_.chunk) * job_.scratch_bytes);
      backend_.fft_plans().release_within(slot.own.kept, job_.kept_bytes);
    }
  }

  /// Call once, before anything else.
  cudaError_t allocate() {
    slots_.resize(static_cast<std::size_t>(transfer_.streams));
    for (StreamSlot& slot : slots_) GTUNE_TRY(allocate_slot(slot));
    if (transfer_.mode == Mode::kStaged) team_.emplace(transfer_.threads);
    return cudaSuccess;
  }

  /// The scratch memory that `enqueue` uses.
  [[nodiscard]] const std::byte* scratch() const { return slots_[0].own.scratch; }

  /// Runs on data that the GPU can access. The call is asynchronous, and can be captured in a graph.
  cudaError_t enqueue(const Buffers& data, std::int64_t items, cudaStream_t stream) {
    Buffers caller = slots_[0].own;
    caller.inputs = data.inputs;
    caller.outputs = data.outputs;
    for (std::int64_t first = 0; first < items; first += transfer_.chunk) {
      job_.enqueue(backend_, from_item(caller, job_, first), chunk_at(first, items), stream);
    }
    return backend_.take_status();
  }

  /// Returns when the results are in the caller's memory. No work is left in flight, even after a failure.
  cudaError_t run(const Buffers& caller, std::int64_t items) {
    cudaError_t status = start(caller, items);
    for (const StreamSlot& slot : slots_) {
      const cudaError_t finished = cudaStreamSynchronize(slot.stream.get());
      if (status == cudaSuccess) status = finished;
    }
    return status;
  }

 private:
  /// Memory for one chunk's inputs and outputs.
  struct ChunkMemory {
    std::array<std::byte*, kMaxBuffers> inputs{};
    std::array<std::byte*, kMaxBuffers> outputs{};
  };

  /// One chunk in flight.
  struct StreamSlot {
    OwnedStream stream;
    OwnedGraph kernels;                  ///< For a whole chunk, if the transfer asks for a graph.
    std::vector<OwnedEvent> downloaded;  ///< One for each piece.
    std::vector<Allocation> memory;
    ChunkMemory gpu;
    ChunkMemory staging;
    Buffers own;  ///< All buffers except the inputs and outputs.
  };

  /// Piece number `index` out of `of` equal pieces.
  struct Piece {
    int index = 0;
    int of = 1;
  };

  [[nodiscard]] std::int64_t chunk_at(std::int64_t first, std::int64_t items) const {
    return std::min(transfer_.chunk, items - first);
  }
  StreamSlot& slot_for(std::int64_t first) {
    return slots_[static_cast<std::size_t>(first / transfer_.chunk) % slots_.size()];
  }

  /// Calls `move(to, from, bytes)` on one piece of each buffer.
  template <class To, class From, class Move>
  static cudaError_t move_piece(const To& to, const From& from, const std::vector<std::size_t>& item_bytes,
                                std::int64_t items, Piece piece, const Move& move) {
    for (std::size_t i = 0; i < item_bytes.size(); ++i) {
      const std::size_t bytes = item_bytes[i] * static_cast<std::size_t>(items);
      const auto edge = [&](int index) {
        constexpr std::size_t kPage = 4096;
        return index == piece.of ? bytes : bytes / piece.of * index / kPage * kPage;
      };
      const std::size_t begin = edge(piece.index);
      const std::size_t end = edge(piece.index + 1);
      if (begin < end) GTUNE_TRY(move(to[i] + begin, from[i] + begin, end - begin));
    }
    return cudaSuccess;
  }

  static auto over_pcie(cudaMemcpyKind direction, const StreamSlot& slot) {
    return [direction, stream = slot.stream.get()](std::byte* to, const std::byte* from, std::size_t bytes) {
      return cudaMemcpyAsync(to, from, bytes, direction, stream);
    };
  }
  auto by_threads() {
    return [this](std::byte* to, const std::byte* from, std::size_t bytes) {
      host_.stage(*team_, to, from, bytes);
      return cudaSuccess;
    };
  }

  cudaError_t allocate_slot(StreamSlot& slot) {
    const auto chunk = static_cast<std::size_t>(transfer_.chunk);
    const auto take = [&](auto allocator, std::byte*& address, std::size_t bytes) {
      if (bytes == 0) return cudaSuccess;
      GTUNE_TRY((host_.*allocator)(slot.memory.emplace_back(), bytes));
      address = slot.memory.back().get();
      return cudaSuccess;
    };
    const auto fill = [&](auto allocator, ChunkMemory& chunk_memory) {
      for (std::size_t i = 0; i < job_.input_bytes.size(); ++i)
        GTUNE_TRY(take(allocator, chunk_memory.inputs[i], chunk * job_.input_bytes[i]));
      for (const InPlace& pair : job_.in_place)
        chunk_memory.outputs[pair.output] = chunk_memory.inputs[pair.input];
      for (std::size_t i = 0; i < job_.output_bytes.size(); ++i) {
        if (chunk_memory.outputs[i] == nullptr)
          GTUNE_TRY(take(allocator, chunk_memory.outputs[i], chunk * job_.output_bytes[i]));
      }
      return cudaSuccess;
    };
    GTUNE_TRY(create(slot.stream));
    GTUNE_TRY(take(&Host::gpu_memory, slot.own.scratch, chunk * job_.scratch_bytes));
    GTUNE_TRY(take(&Host::gpu_memory, slot.own.kept, job_.kept_bytes));
    GTUNE_TRY(take(&Host::pinned_memory, slot.own.host_scratch, chunk * job_.host_scratch_bytes));
    GTUNE_TRY(prepare(slot));
    if (copies(transfer_.mode)) GTUNE_TRY(fill(&Host::gpu_memory, slot.gpu));
    if (transfer_.mode != Mode::kStaged) return cudaSuccess;
    slot.downloaded.resize(static_cast<std::size_t>(transfer_.pieces));
    for (OwnedEvent& event : slot.downloaded) GTUNE_TRY(create(event));
    return fill(&Host::pinned_memory, slot.staging);
  }

  cudaError_t prepare(const StreamSlot& slot) {
    if (!job_.prepare) return cudaSuccess;
    job_.prepare(backend_, slot.own, transfer_.chunk, slot.stream.get());
    const cudaError_t finished = cudaStreamSynchronize(slot.stream.get());
    GTUNE_TRY(backend_.take_status());
    return finished;
  }

  cudaError_t start(const Buffers& caller, std::int64_t items) {
    cudaStream_t stream = slots_[0].stream.get();
    switch (transfer_.mode) {
      case Mode::kPageable:
      case Mode::kPinned:
        return enqueue_with_copies(caller, items);
      case Mode::kStaged:
        return run_staged(caller, items);
      case Mode::kMapped:
        return enqueue_mapped(caller, items, stream);
      case Mode::kPrefetched:
        return enqueue_prefetched(caller, items, stream);
      case Mode::kDevice:
      case Mode::kManaged:
        break;
    }
    return enqueue(caller, items, stream);
  }

  /// A graph refers only to the slot's own buffers. A graph that referred to the caller's buffers would crash
  /// the driver once they were freed, even if they were reallocated at the same address.
  cudaError_t compute(StreamSlot& slot, std::int64_t items) {
    const auto launch = [&] {
      Buffers buffers = slot.own;
      buffers.outputs = slot.gpu.outputs;
      std::copy(slot.gpu.inputs.begin(), slot.gpu.inputs.end(), buffers.inputs.begin());
      job_.enqueue(backend_, buffers, items, slot.stream.get());
      return backend_.take_status();
    };
    if (!transfer_.graph || items != transfer_.chunk) return launch();
    if (!slot.kernels) GTUNE_TRY(capture(slot.kernels, slot.stream.get(), launch));
    return cudaGraphLaunch(slot.kernels.get(), slot.stream.get());
  }

  cudaError_t round_trip(StreamSlot& slot, const Buffers& host, std::int64_t items) {
    GTUNE_TRY(move_piece(slot.gpu.inputs, host.inputs, job_.input_bytes, items, {},
                         over_pcie(cudaMemcpyHostToDevice, slot)));
    GTUNE_TRY(compute(slot, items));
    return move_piece(host.outputs, slot.gpu.outputs, job_.output_bytes, items, {},
                      over_pcie(cudaMemcpyDeviceToHost, slot));
  }

  cudaError_t enqueue_with_copies(const Buffers& caller, std::int64_t items) {
    for (std::int64_t first = 0; first < items; first += transfer_.chunk) {
      GTUNE_TRY(round_trip(slot_for(first), from_item(caller, job_, first), chunk_at(first, items)));
    }
    return cudaSuccess;
  }

  /// While the other slots use PCIe, the threads empty the oldest slot and fill it again.
  cudaError_t run_staged(const Buffers& caller, std::int64_t items) {
    const std::int64_t in_flight = transfer_.chunk * transfer_.streams;
    for (std::int64_t first = 0; first < items + in_flight; first += transfer_.chunk) {
      StreamSlot& slot = slot_for(first);
      const std::int64_t oldest = first - in_flight;
      if (oldest >= 0) GTUNE_TRY(stage_out(slot, from_item(caller, job_, oldest), chunk_at(oldest, items)));
      if (first < items) GTUNE_TRY(stage_in(slot, from_item(caller, job_, first), chunk_at(first, items)));
    }
    return cudaSuccess;
  }

  cudaError_t stage_in(StreamSlot& slot, const Buffers& caller, std::int64_t items) {
    cudaStream_t stream = slot.stream.get();
    for (Piece piece{0, transfer_.pieces}; piece.index != piece.of; ++piece.index) {
      GTUNE_TRY(move_piece(slot.staging.inputs, caller.inputs, job_.input_bytes, items, piece, by_threads()));
      GTUNE_TRY(move_piece(slot.gpu.inputs, slot.staging.inputs, job_.input_bytes, items, piece,
                           over_pcie(cudaMemcpyHostToDevice, slot)));
    }
    GTUNE_TRY(compute(slot, items));
    for (Piece piece{0, transfer_.pieces}; piece.index != piece.of; ++piece.index) {
      GTUNE_TRY(move_piece(slot.staging.outputs, slot.gpu.outputs, job_.output_bytes, items, piece,
                           over_pcie(cudaMemcpyDeviceToHost, slot)));
      GTUNE_TRY(cudaEventRecord(slot.downloaded[piece.index].get(), stream));
    }
    return cudaSuccess;
  }

  cudaError_t stage_out(StreamSlot& slot, const Buffers& caller, std::int64_t items) {
    for (Piece piece{0, transfer_.pieces}; piece.index != piece.of; ++piece.index) {
      GTUNE_TRY(cudaEventSynchronize(slot.downloaded[piece.index].get()));
      GTUNE_TRY(
          move_piece(caller.outputs, slot.staging.outputs, job_.output_bytes, items, piece, by_threads()));
    }
    return cudaSuccess;
  }

  cudaError_t enqueue_mapped(Buffers caller, std::int64_t items, cudaStream_t stream) {
    const auto map = [](auto*& address) {
      void* mapped = nullptr;
      if (address == nullptr) return cudaSuccess;
      GTUNE_TRY(cudaHostGetDevicePointer(&mapped, const_cast<std::byte*>(address), 0));
      address = static_cast<std::byte*>(mapped);
      return cudaSuccess;
    };
    for (auto& input : caller.inputs) GTUNE_TRY(map(input));
    for (auto& output : caller.outputs) GTUNE_TRY(map(output));
    return enqueue(caller, items, stream);
  }

  /// The inputs return to the host too, because the caller writes the next ones there.
  cudaError_t enqueue_prefetched(const Buffers& caller, std::int64_t items, cudaStream_t stream) {
    const auto prefetch_all = [&](int device) {
      const auto prefetch = [&](const std::byte* address, const std::byte* /*same*/, std::size_t bytes) {
#if CUDART_VERSION >= 13000
        const cudaMemLocation place{
            device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
        return cudaMemPrefetchAsync(address, bytes, place, 0, stream);
#else
        return cudaMemPrefetchAsync(address, bytes, device, stream);
#endif
      };
      GTUNE_TRY(move_piece(caller.inputs, caller.inputs, job_.input_bytes, items, {}, prefetch));
      return move_piece(caller.outputs, caller.outputs, job_.output_bytes, items, {}, prefetch);
    };
    int device = 0;
    GTUNE_TRY(cudaGetDevice(&device));
    GTUNE_TRY(prefetch_all(device));
    GTUNE_TRY(enqueue(caller, items, stream));
    return prefetch_all(cudaCpuDeviceId);
  }

  CudaBackend& backend_;
  Host& host_;
  Job job_;
  Transfer transfer_;
  std::vector<StreamSlot> slots_;
  std::optional<CopyTeam> team_;
};

}  // namespace gtune::runtime
