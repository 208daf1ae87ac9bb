// Each block reduces a piece of an image, and the pieces' totals are combined in one of four ways. The grid's
// y is the image.
#pragma once

#include "kernels/reduce/cuda/folds.cuh"

namespace gtune::reduce {

/// An image's scratch. The thread that reads a part of it resets that part to 0 for the next call.
template <class Rule, int Block>
class Record {
 public:
  using State = typename Rule::State;
  using Word = BitsOf<State>;

  GTUNE_DEVICE Record(unsigned long long* scratch, const Pieces& split)
      : words_{scratch + 1ULL * blockIdx.y * split.record_words}, pieces_{split.count} {}

  [[nodiscard]] GTUNE_DEVICE unsigned* counter() const { return reinterpret_cast<unsigned*>(words_); }

  /// One thread calls this. The running total is kept apart from the output, which would have to be cleared
  /// first and may be in host memory.
  GTUNE_DEVICE void combine_atomically(State total, typename Rule::Result* result) const {
    auto* running = reinterpret_cast<typename Rule::Atomic*>(words_ + 1);
    Rule::combine_into(running, total);
    if (!arrives_last(counter(), pieces_)) return;
    *result = Rule::result_of(static_cast<State>(load_fresh(running)));
    *running = 0;
  }

  /// A total is stored inverted, so that any nonzero word signals its arrival. The one NaN whose inverse is 0
  /// is replaced by the adjacent NaN.
  GTUNE_DEVICE void post(unsigned piece, State total) const {
    const Word word = ~with_bits_of<Word>(total);
    store_signal(slot(piece), word == 0 ? Word{1} : word);
  }

  /// A whole block calls this. It combines the totals in a fixed order, and waits for any that has not
  /// arrived. The piece `unposted`, if there is one, has the total `own`.
  GTUNE_DEVICE void collect(typename Rule::Result* result, unsigned unposted = ~0U, State own = 0) const {
    constexpr int kInFlight = 4;
    State state = 0;
    GTUNE_NO_UNROLL
    for (unsigned first = threadIdx.x; first < pieces_; first += kInFlight * Block) {
      Word words[kInFlight] = {};
      GTUNE_UNROLL
      for (int i = 0; i < kInFlight; ++i) {
        if (first + i * Block < pieces_) words[i] = load_signal(slot(first + i * Block));
      }
      GTUNE_UNROLL
      for (int i = 0; i < kInFlight; ++i) {
        const unsigned piece = first + i * Block;
        if (piece >= pieces_) break;
        state = Rule::combine(state, piece == unposted ? own : take(piece, words[i]));
      }
    }
    share_warp_totals<Rule>(state, kImageTotalsAt);
    if (threadIdx.x == 0) *result = Rule::result_of(block_total<Rule, Block>(kImageTotalsAt));
  }

 private:
  [[nodiscard]] GTUNE_DEVICE Word* slot(unsigned piece) const {
    return reinterpret_cast<Word*>(words_ + 1) + piece;
  }

  [[nodiscard]] GTUNE_DEVICE State take(unsigned piece, Word seen) const {
    if (seen == 0) seen = await_signal(slot(piece));
    store_signal(slot(piece), Word{0});
    return with_bits_of<State>(~seen);
  }

  unsigned long long* words_;
  unsigned pieces_;
};

/// With Finish::kCollector, the last block to start collects the totals. It learns that while its loads are
/// in flight, so only one store and one load lie between the last piece and the result. Waiting for the other
/// blocks is safe, because they are all running and never wait.
/// @tparam How  A Finish. Except with a second kernel, an image of one piece needs no scratch.
template <class Rule, int How, int Block, int Loads, int Streaming>
__global__ void __launch_bounds__(Block, 1) pieces(const typename Rule::Pixel* in, typename Rule::Result* out,
                                                   unsigned long long* scratch, Pieces split) {
  constexpr auto kFinish = static_cast<Finish>(How);
  const Record<Rule, Block> record{scratch, split};
  const bool alone = kFinish != Finish::kSecondKernel && split.count == 1;
  const bool leads = threadIdx.x == 0;
  auto* result = out + blockIdx.y;
  unsigned ticket = 0;
  if (kFinish == Finish::kCollector && leads && !alone) ticket = take_ticket(record.counter(), split.count);

  const unsigned long long first = 1ULL * blockIdx.x * split.share;
  const unsigned count =
      blockIdx.x + 1 < split.count ? split.share : static_cast<unsigned>(split.length - first);
  const auto state = fold_run<Rule, Loads, Streaming != 0>(in + (blockIdx.y * split.length + first), count,
                                                           {threadIdx.x, Block}, split.on_vectors);
  if (kFinish == Finish::kCollector && leads) store_shared(kTicketAt, ticket);
  share_warp_totals<Rule>(state, kPieceTotalsAt);
  const auto total = [] { return block_total<Rule, Block>(kPieceTotalsAt); };

  if (alone) {
    if (leads) *result = Rule::result_of(total());
  } else if (kFinish == Finish::kCollector && load_shared<unsigned>(kTicketAt) == split.count - 1) {
    record.collect(result, blockIdx.x, total());
  } else if constexpr (kFinish == Finish::kAtomics) {
    if (leads) record.combine_atomically(total(), result);
  } else {
    if (leads) record.post(blockIdx.x, total());
    if constexpr (kFinish == Finish::kLastBlock) {
      if (leads) store_shared(kTicketAt, arrives_last(record.counter(), split.count) ? 1U : 0U);
      sync_block();
      if (load_shared<unsigned>(kTicketAt) != 0) record.collect(result);
    }
  }
}

/// One block for each image, after `pieces` with Finish::kSecondKernel.
template <class Rule, int Block>
__global__ void __launch_bounds__(Block)
    totals(typename Rule::Result* out, unsigned long long* scratch, Pieces split) {
  Record<Rule, Block>{scratch, split}.collect(out + blockIdx.y);
}

}  // namespace gtune::reduce
