#include "kernels/histogram/cpu/histogram_cpu.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <mutex>

namespace gtune::histogram {
namespace {

/// Fewer pixels do not pay for clearing and adding up several tables.
constexpr std::int64_t kPixelsForTables = 2048;
/// Fewer pixels do not pay for waking a thread.
constexpr std::int64_t kPixelsForThread = 1 << 15;

template <std::size_t Tables>
void count_in_tables(const std::uint8_t* in, std::int64_t pixels, std::uint32_t* counts) {
  // The padding keeps a bin's copies from lying 4 KB apart, where loads wait for unrelated stores.
  std::array<std::array<std::uint32_t, kBins + 16>, Tables> tables{};
  const std::uint8_t* const end = in + pixels;
  for (; end - in >= 8; in += 8) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, in, sizeof eight);
    for (std::size_t i = 0; i < 8; ++i) ++tables[i % Tables][eight >> 8 * i & 255U];
  }
  reference(in, end - in, counts);
  for (const auto& table : tables) {
    for (unsigned bin = 0; bin < kBins; ++bin) counts[bin] += table[bin];
  }
}

void count_piece(int tables, const std::uint8_t* in, std::int64_t pixels, std::uint32_t* counts) {
  constexpr std::array kByTables{reference, count_in_tables<2>, count_in_tables<4>, count_in_tables<8>};
  const int index = pixels < kPixelsForTables ? 0 : std::countr_zero(static_cast<unsigned>(tables));
  kByTables.at(index)(in, pixels, counts);
}

}  // namespace

void count_on_cpu(const CpuConfig& config, const std::uint8_t* in, std::int64_t pixels, std::int64_t images,
                  std::uint32_t* counts) {
  const std::int64_t pieces = std::clamp<std::int64_t>(pixels / kPixelsForThread, 1, config.threads);
  if (pieces > 1) std::fill_n(counts, images * kBins, 0);
  // A critical section has one lock for the whole process, and a forked child could inherit it locked.
  std::mutex adding;
#pragma omp parallel for num_threads(config.threads) if (images * (pixels + kBins) >= 2 * kPixelsForThread)
  for (std::int64_t index = 0; index < images * pieces; ++index) {
    const std::uint8_t* image = in + index / pieces * pixels;
    std::uint32_t* totals = counts + index / pieces * kBins;
    if (pieces == 1) {
      count_piece(config.tables, image, pixels, totals);
      continue;
    }
    const std::int64_t begin = pixels * (index % pieces) / pieces;
    const std::int64_t end = pixels * (index % pieces + 1) / pieces;
    std::array<std::uint32_t, kBins> own{};
    count_piece(config.tables, image + begin, end - begin, own.data());
    const std::scoped_lock lock{adding};
    for (unsigned bin = 0; bin < kBins; ++bin) totals[bin] += own[bin];
  }
}

CpuWork cpu_job_of(const Problem& problem, const CpuConfig& config) {
  return [=](const runtime::Buffers& data, std::int64_t images) {
    count_on_cpu(config, reinterpret_cast<const std::uint8_t*>(data.inputs[0]), problem.pixels, images,
                 reinterpret_cast<std::uint32_t*>(data.outputs[0]));
  };
}

}  // namespace gtune::histogram
