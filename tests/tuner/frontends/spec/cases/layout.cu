struct Job {
  int n;
  float2 line;
  const float* in;
};  // line lies at byte 8, since float2 is aligned to 8
__global__ void affine(float* out, Job job) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < job.n) out[i] = job.line.x * job.in[i] + job.line.y;
}
