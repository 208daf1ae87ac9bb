// Matches tracked players to detections in many sports clips by balancing an affinity table for each clip.
// Slow: the table's rows are 32 floats long, so lanes that each walk a row hit the same shared-memory bank.
// Fixed: the rows are padded by one float.
// Cause: bank-conflicts
#include "examples/planted/planted.cuh"

constexpr int kClips = 16384;
constexpr int kPlayers = 32;
constexpr int kClipsPerBlock = 4;

__global__ void detect_players(float2* detections, int frame) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int player = i % kPlayers, clip = i / kPlayers;
  const float phase = 0.03f * frame + 1.7f * player + 0.01f * (clip % 600);
  detections[i] = {8.0f + 12.0f * (player % 8) + 5.0f * __sinf(phase),
                   10.0f + 15.0f * (player / 8) + 5.0f * __cosf(1.3f * phase)};
}

__device__ float affinity(float2 track, float2 seen) {
  const float dx = track.x - seen.x, dy = track.y - seen.y;
  return __expf(-0.04f * (dx * dx + dy * dy)) + 1e-6f;
}

template <int Pitch>
__global__ void associate(const float2* tracks, const float2* detections, float2* matched, int rounds) {
  __shared__ float tables[kClipsPerBlock][kPlayers][Pitch];
  auto& table = tables[threadIdx.y];
  const int lane = threadIdx.x, first = (blockIdx.x * kClipsPerBlock + threadIdx.y) * kPlayers;
  const float2 seen = detections[first + lane];
  for (int t = 0; t < kPlayers; ++t) table[t][lane] = affinity(tracks[first + t], seen);

  for (int round = 0; round < rounds; ++round) {
    float column = 0;
    for (int t = 0; t < kPlayers; ++t) column += table[t][lane];
    const float per_column = 1.0f / column;
    for (int t = 0; t < kPlayers; ++t) table[t][lane] *= per_column;
    __syncwarp();
    float row = 0;
    for (int d = 0; d < kPlayers; ++d) row += table[lane][d];  // Culprit.
    const float per_row = 1.0f / row;
    for (int d = 0; d < kPlayers; ++d) table[lane][d] *= per_row;  // Culprit.
    __syncwarp();
  }

  float2 expected{0, 0};
  for (int d = 0; d < kPlayers; ++d) {
    const float share = table[lane][d];  // Culprit.
    expected.x += share * __shfl_sync(~0u, seen.x, d);
    expected.y += share * __shfl_sync(~0u, seen.y, d);
  }
  matched[first + lane] = expected;
}

__global__ void update_tracks(float2* tracks, const float2* matched, float gain) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float2 track = tracks[i], match = matched[i];
  tracks[i] = {track.x + gain * (match.x - track.x), track.y + gain * (match.y - track.y)};
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  const int count = kClips * kPlayers;
  float2* tracks = on_gpu<float2>(count);
  float2* detections = on_gpu<float2>(count);
  float2* matched = on_gpu<float2>(count);
  int frame = 0;
  detect_players<<<count / 256, 256>>>(tracks, frame);

  const auto match = fixed ? associate<kPlayers + 1> : associate<kPlayers>;
  time_steps(40, [&] {
    detect_players<<<count / 256, 256>>>(detections, ++frame);
    match<<<kClips / kClipsPerBlock, dim3(kPlayers, kClipsPerBlock)>>>(tracks, detections, matched, 12);
    update_tracks<<<count / 256, 256>>>(tracks, matched, 0.6f);
  });

  std::vector<float2> result(count);
  check(cudaMemcpy(result.data(), tracks, count * sizeof(float2), cudaMemcpyDeviceToHost));
  double checksum = 0;
  for (const float2& track : result) checksum += track.x * track.y;
  std::printf("{\"checksum\": %.9g}\n", checksum);
}
