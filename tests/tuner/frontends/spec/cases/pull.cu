// One buffer holds a large field (mass) and a small result (force).
struct Body {
  float mass, force;
};
#ifndef STRIDE
#define STRIDE 1
#endif
__global__ void pull(Body* b, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float f = 0;
  for (int j = 0; j < n; j += STRIDE) f += 1e-9f * b[j].mass;  // STRIDE > 1 skips bodies, so it is wrong
  b[i].force = f;
}
