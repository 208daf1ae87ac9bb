// Its parameters are given at launch, so that 10,000 configurations share one compile.
__global__ void many(int* out, const int* in, int a, int b) {
  out[threadIdx.x] = in[threadIdx.x] + (a + b < 0 ? 1 : 0);
}
