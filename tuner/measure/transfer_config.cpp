#include "tuner/measure/transfer_config.hpp"

namespace gtune {

using runtime::Mode;

// The pipeline is pasted into exported headers, so it has an enum of its own.
static_assert(pipeline_mode(MemoryMode::kDevice) == Mode::kDevice &&
              pipeline_mode(MemoryMode::kPageable) == Mode::kPageable &&
              pipeline_mode(MemoryMode::kStaged) == Mode::kStaged &&
              pipeline_mode(MemoryMode::kPinned) == Mode::kPinned &&
              pipeline_mode(MemoryMode::kMapped) == Mode::kMapped &&
              pipeline_mode(MemoryMode::kManaged) == Mode::kManaged &&
              pipeline_mode(MemoryMode::kPrefetched) == Mode::kPrefetched);

runtime::Transfer transfer_of(const Config& config) {
  const auto count = [&](const char* name) { return static_cast<int>(integer_or(config, name, 1)); };
  return {pipeline_mode(memory_mode(config)),  integer_or(config, "chunk", 1), count("streams"),
          integer_or(config, "graph", 0) != 0, count("copy_threads"),          count("pieces")};
}

Config with_transfer(const Config& kernel, const runtime::Transfer& transfer) {
  Config config = kernel_part(kernel);
  config["memory"] = std::string{name(static_cast<MemoryMode>(transfer.mode))};
  config["chunk"] = transfer.chunk;
  if (transfer.mode == Mode::kStaged || transfer.mode == Mode::kPinned) {
    config["streams"] = transfer.streams;
    config["graph"] = transfer.graph ? 1 : 0;
  }
  if (transfer.mode == Mode::kStaged) {
    config["copy_threads"] = transfer.threads;
    config["pieces"] = transfer.pieces;
  }
  return config;
}

std::vector<Parameter> transfer_parameters() {
  return {{"streams", "chunks in flight (pinned, staged)", {1, 2, 3, 4}, 1, 16},
          {"chunk", "images handled at a time", {}, 1, std::int64_t{1} << 40},
          {"graph", "1 replays a chunk's launches as a CUDA graph (pinned, staged)", {0, 1}, 0, 1},
          {"copy_threads", "threads that stage (staged)", {}, 1, 64},
          {"pieces", "parts in which a chunk is staged (staged)", {1, 4}, 1, 64}};
}

}  // namespace gtune
