// Moves a batch through a job in every memory mode. The tuner times this code and exports this text.
#pragma once

#include <optional>

#include "kernels/runtime/copy_team.hpp"
#include "kernels/runtime/cuda_backend.hpp"
#include "kernels/runtime/transfer.hpp"

namespace gtune::runtime {

/// Where the tuner steps in: it reuses and poisons memory, and traces what the host copies.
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
    for (const Lane& lane : lanes_) {
      backend_.fft_plans().release_within(lane.own.scratch,
                                          static_cast<std::size_t>(transfer_.chunk) * job_.scratch_bytes);
      backend_.fft_plans().release_within(lane.own.kept, job_.kept_bytes);
    }
  }

  /// Call once, before anything else.
  cudaError_t allocate() {
    lanes_.resize(static_cast<std::size_t>(transfer_.streams));
    for (Lane& lane : lanes_) GTUNE_TRY(allocate_lane(lane));
    if (transfer_.mode == Mode::kStaged) team_.emplace(transfer_.threads);
    return cudaSuccess;
  }

  /// That which `enqueue` uses.
  [[nodiscard]] const std::byte* scratch() const { return lanes_[0].own.scratch; }

  /// For data that the GPU can reach. Asynchronous and capturable.
  cudaError_t enqueue(const Buffers& data, std::int64_t items, cudaStream_t stream) {
    Buffers caller = lanes_[0].own;
    caller.inputs = data.inputs;
    caller.outputs = data.outputs;
    for (std::int64_t first = 0; first < items; first += transfer_.chunk) {
      job_.enqueue(backend_, from_item(caller, job_, first), chunk_at(first, items), stream);
    }
    return backend_.take_status();
  }

  /// Returns when the results are in the caller's memory; after a failure too, nothing is left in flight.
  cudaError_t run(const Buffers& caller, std::int64_t items) {
    cudaError_t status = start(caller, items);
    for (const Lane& lane : lanes_) {
      const cudaError_t finished = cudaStreamSynchronize(lane.stream.get());
      if (status == cudaSuccess) status = finished;
    }
    return status;
  }

 private:
  /// Memory for one chunk's inputs and outputs.
  struct Slot {
    std::array<std::byte*, kMaxBuffers> inputs{};
    std::array<std::byte*, kMaxBuffers> outputs{};
  };

  /// One chunk in flight.
  struct Lane {
    OwnedStream stream;
    OwnedGraph kernels;                  ///< For a whole chunk, if the transfer asks for a graph.
    std::vector<OwnedEvent> downloaded;  ///< One for each piece.
    std::vector<Allocation> memory;
    Slot gpu;
    Slot staging;
    Buffers own;  ///< All but the inputs and outputs.
  };

  /// Piece `index` of `of` equal ones.
  struct Piece {
    int index = 0;
    int of = 1;
  };

  [[nodiscard]] std::int64_t chunk_at(std::int64_t first, std::int64_t items) const {
    return std::min(transfer_.chunk, items - first);
  }
  Lane& lane_for(std::int64_t first) {
    return lanes_[static_cast<std::size_t>(first / transfer_.chunk) % lanes_.size()];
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

  static auto over_link(cudaMemcpyKind direction, const Lane& lane) {
    return [direction, stream = lane.stream.get()](std::byte* to, const std::byte* from, std::size_t bytes) {
      return cudaMemcpyAsync(to, from, bytes, direction, stream);
    };
  }
  auto by_threads() {
    return [this](std::byte* to, const std::byte* from, std::size_t bytes) {
      host_.stage(*team_, to, from, bytes);
      return cudaSuccess;
    };
  }

  cudaError_t allocate_lane(Lane& lane) {
    const auto chunk = static_cast<std::size_t>(transfer_.chunk);
    const auto take = [&](auto allocator, std::byte*& address, std::size_t bytes) {
      if (bytes == 0) return cudaSuccess;
      GTUNE_TRY((host_.*allocator)(lane.memory.emplace_back(), bytes));
      address = lane.memory.back().get();
      return cudaSuccess;
    };
    const auto fill = [&](auto allocator, Slot& slot) {
      for (std::size_t i = 0; i < job_.input_bytes.size(); ++i)
        GTUNE_TRY(take(allocator, slot.inputs[i], chunk * job_.input_bytes[i]));
      for (const InPlace& pair : job_.in_place) slot.outputs[pair.output] = slot.inputs[pair.input];
      for (std::size_t i = 0; i < job_.output_bytes.size(); ++i) {
        if (slot.outputs[i] == nullptr)
          GTUNE_TRY(take(allocator, slot.outputs[i], chunk * job_.output_bytes[i]));
      }
      return cudaSuccess;
    };
    GTUNE_TRY(create(lane.stream));
    GTUNE_TRY(take(&Host::gpu_memory, lane.own.scratch, chunk * job_.scratch_bytes));
    GTUNE_TRY(take(&Host::gpu_memory, lane.own.kept, job_.kept_bytes));
    GTUNE_TRY(take(&Host::pinned_memory, lane.own.host_scratch, chunk * job_.host_scratch_bytes));
    GTUNE_TRY(prepare(lane));
    if (copies(transfer_.mode)) GTUNE_TRY(fill(&Host::gpu_memory, lane.gpu));
    if (transfer_.mode != Mode::kStaged) return cudaSuccess;
    lane.downloaded.resize(static_cast<std::size_t>(transfer_.pieces));
    for (OwnedEvent& event : lane.downloaded) GTUNE_TRY(create(event));
    return fill(&Host::pinned_memory, lane.staging);
  }

  cudaError_t prepare(const Lane& lane) {
    if (!job_.prepare) return cudaSuccess;
    job_.prepare(backend_, lane.own, transfer_.chunk, lane.stream.get());
    const cudaError_t finished = cudaStreamSynchronize(lane.stream.get());
    GTUNE_TRY(backend_.take_status());
    return finished;
  }

  cudaError_t start(const Buffers& caller, std::int64_t items) {
    cudaStream_t stream = lanes_[0].stream.get();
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

  /// A graph holds the lane's own buffers only. One that held the caller's would crash the driver once they
  /// were freed, even if they came back at the same address.
  cudaError_t compute(Lane& lane, std::int64_t items) {
    const auto launch = [&] {
      Buffers buffers = lane.own;
      buffers.outputs = lane.gpu.outputs;
      std::copy(lane.gpu.inputs.begin(), lane.gpu.inputs.end(), buffers.inputs.begin());
      job_.enqueue(backend_, buffers, items, lane.stream.get());
      return backend_.take_status();
    };
    if (!transfer_.graph || items != transfer_.chunk) return launch();
    if (!lane.kernels) GTUNE_TRY(capture(lane.kernels, lane.stream.get(), launch));
    return cudaGraphLaunch(lane.kernels.get(), lane.stream.get());
  }

  cudaError_t round_trip(Lane& lane, const Buffers& host, std::int64_t items) {
    GTUNE_TRY(move_piece(lane.gpu.inputs, host.inputs, job_.input_bytes, items, {},
                         over_link(cudaMemcpyHostToDevice, lane)));
    GTUNE_TRY(compute(lane, items));
    return move_piece(host.outputs, lane.gpu.outputs, job_.output_bytes, items, {},
                      over_link(cudaMemcpyDeviceToHost, lane));
  }

  cudaError_t enqueue_with_copies(const Buffers& caller, std::int64_t items) {
    for (std::int64_t first = 0; first < items; first += transfer_.chunk) {
      GTUNE_TRY(round_trip(lane_for(first), from_item(caller, job_, first), chunk_at(first, items)));
    }
    return cudaSuccess;
  }

  /// While the other lanes are on the link, the threads empty the oldest and fill it again.
  cudaError_t run_staged(const Buffers& caller, std::int64_t items) {
    const std::int64_t in_flight = transfer_.chunk * transfer_.streams;
    for (std::int64_t first = 0; first < items + in_flight; first += transfer_.chunk) {
      Lane& lane = lane_for(first);
      const std::int64_t oldest = first - in_flight;
      if (oldest >= 0) GTUNE_TRY(stage_out(lane, from_item(caller, job_, oldest), chunk_at(oldest, items)));
      if (first < items) GTUNE_TRY(stage_in(lane, from_item(caller, job_, first), chunk_at(first, items)));
    }
    return cudaSuccess;
  }

  cudaError_t stage_in(Lane& lane, const Buffers& caller, std::int64_t items) {
    cudaStream_t stream = lane.stream.get();
    for (Piece piece{0, transfer_.pieces}; piece.index != piece.of; ++piece.index) {
      GTUNE_TRY(move_piece(lane.staging.inputs, caller.inputs, job_.input_bytes, items, piece, by_threads()));
      GTUNE_TRY(move_piece(lane.gpu.inputs, lane.staging.inputs, job_.input_bytes, items, piece,
                           over_link(cudaMemcpyHostToDevice, lane)));
    }
    GTUNE_TRY(compute(lane, items));
    for (Piece piece{0, transfer_.pieces}; piece.index != piece.of; ++piece.index) {
      GTUNE_TRY(move_piece(lane.staging.outputs, lane.gpu.outputs, job_.output_bytes, items, piece,
                           over_link(cudaMemcpyDeviceToHost, lane)));
      GTUNE_TRY(cudaEventRecord(lane.downloaded[piece.index].get(), stream));
    }
    return cudaSuccess;
  }

  cudaError_t stage_out(Lane& lane, const Buffers& caller, std::int64_t items) {
    for (Piece piece{0, transfer_.pieces}; piece.index != piece.of; ++piece.index) {
      GTUNE_TRY(cudaEventSynchronize(lane.downloaded[piece.index].get()));
      GTUNE_TRY(
          move_piece(caller.outputs, lane.staging.outputs, job_.output_bytes, items, piece, by_threads()));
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

  /// The inputs come home too, since the caller writes the next ones there.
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
  std::vector<Lane> lanes_;
  std::optional<CopyTeam> team_;
};

}  // namespace gtune::runtime
