// What is found to be tunable in a source, and that the edits compile.
#include "tests/tuner/frontends/program/tuned_project.hpp"

namespace gtune::program {
namespace {

using testing::HasSubstr;

Tunables tunables_in(const std::string& source) {
  const ScratchFolder folder;
  return spec::ask_draft_program(kTunablesFlag, TunablesQuery{{{folder.write("k.cu", source)}}, {"k"}})
      .get<Tunables>();
}

/// The kernels are k0, k1 and so on, with `out` and `n`.
std::vector<TunableKernel> kernels_with(const std::vector<std::string>& bodies) {
  const ScratchFolder folder;
  std::string source = R"(#include <cooperative_groups.h>
    __device__ int place() { return blockIdx.x * blockDim.x + threadIdx.x; }
    __device__ int lane() { return threadIdx.x % 32; }
    __device__ int elsewhere();
    struct Plain { int value; };
    struct Last { int* to; __device__ ~Last() { *to = blockIdx.x; } };
    struct Outer { Last last; };
    struct Hidden { int block = blockIdx.x; };
  )";
  TunablesQuery query;
  for (const std::string& body : bodies) {
    query.kernels.push_back("k" + std::to_string(query.kernels.size()));
    source += "__global__ void " + query.kernels.back() + "(int* out, int n) { " + body + " }\n";
  }
  query.sources = {{folder.write("k.cu", source)}};
  return spec::ask_draft_program(kTunablesFlag, query).get<Tunables>().kernels;
}

TEST(Tunables, AKernelIsReshapedOrCoarsenedOnlyIfThatKeepsItsMeaning) {
  const std::vector<std::tuple<std::string, bool, bool>> cases{
      {"int t = threadIdx.x, b = blockIdx.x; out[t + size_t(blockDim.x) * b] = n;", true, true},
      {"for (int i = __mul24(blockIdx.x, blockDim.x) + threadIdx.x; i < n; i += gridDim.x * blockDim.x) "
       "out[i] = 1;",
       true, true},
      {"out[place()] = 1;", true, false},
      {"out[blockIdx.x * 256 + threadIdx.x] = 1;", false, true},
      {"out[blockIdx.x * blockDim.y + threadIdx.x] = 1;", false, true},
      {"int i = blockIdx.x * blockDim.x; i += threadIdx.x; out[i] = blockIdx.x;", false, true},
      {"int one = 1; one = n; out[blockIdx.x * blockDim.x * one + threadIdx.x] = 1;", false, true},
      {"out[blockIdx.x * blockDim.x + threadIdx.x] = lane();", false, true},
      {"out[blockIdx.x * blockDim.x + threadIdx.x] = __shfl_xor_sync(~0u, n, 1);", false, true},
      {"__shared__ int s; s = n; __syncthreads(); *out = s;", false, true},
      {"if (threadIdx.x >= n) return; __syncthreads();", false, false},
      {"cooperative_groups::this_grid().sync();", false, false},
      {"*out = cooperative_groups::this_thread_block().group_index().x;", false, false},
      {"__threadfence(); atomicAdd(out, 1);", false, false},
      {R"(asm("mov.u32 %0, %%ctaid.x;" : "=r"(n)); *out = n;)", false, false},
      {"*out = elsewhere();", false, false},
      {"Plain a{n}, b; b = a; *out = [=] { return b.value; }();", true, true},
      {"Hidden hidden; *out = hidden.block;", false, false},
      {"Last last{out};", false, false},
      {"Outer outer{{out}};", false, false},
      {"*out = reinterpret_cast<int (*)()>(out)();", false, false},
      {"*out = unknown_to_clang();", false, false}};
  std::vector<std::string> bodies;
  for (const auto& [body, is_free, may_coarsen] : cases) bodies.push_back(body);
  const std::vector<TunableKernel> kernels = kernels_with(bodies);
  for (std::size_t i = 0; i < cases.size(); ++i)
    EXPECT_EQ(std::tuple(bodies[i], kernels.at(i).is_free_of_block_shape, kernels.at(i).may_coarsen),
              cases[i]);
}

TEST(Tunables, AParameterCountsAsModifiedHoweverItIsWritten) {
  const std::vector<std::string> bodies{"out += n;", "(char*&)out += n;", "int* other; (n ? out : other)++;",
                                        "int*& alias = out; ++alias;"};
  for (const TunableKernel& kernel : kernels_with(bodies))
    EXPECT_TRUE(kernel.parameters.at(0).is_modified) << kernel.name;
  EXPECT_FALSE(kernels_with({"*(char*)out = n;"}).at(0).parameters.at(0).is_modified);
}

TEST(Tunables, ATemplateIsUnderstoodOnlyAsFarAsItsCallsAreKnown) {
  const auto is_free = [](const std::string& value) {
    return tunables_in(
               "template <class T, class F> __global__ void k(T* out, F f) { out[blockIdx.x * blockDim.x + "
               "threadIdx.x] = " +
               value + "; } template <class T, class F> void run(T* out, F f) { k<<<1, 32>>>(out, f); }")
        .kernels.at(0)
        .is_free_of_block_shape;
  };
  EXPECT_TRUE(is_free("sqrt(T(2))"));
  EXPECT_FALSE(is_free("f()"));
  EXPECT_FALSE(is_free("F::value(out)"));
}

TEST(Tunables, AConstantIsNeitherASizeNorACapacityAndRoundsUp) {
  const auto directions_in = [](const std::string& body, const std::string& host) {
    const Tunables found = tunables_in(
        "#define B 64\ntemplate <int Most> __global__ void k(int* out, int n) { const int x = blockIdx.x * "
        "blockDim.x + "
        "threadIdx.x; " +
        body + " }\nvoid run(int* out, int n) { " + host + " }");
    std::string text;
    for (const TunableConstant& one : found.constants)
      text += one.name + (one.why_not_larger.empty() ? "+" : "") + (one.why_not_smaller.empty() ? "-" : "");
    return text;
  };
  const std::string checked = "if (x < n) out[x] = Most;";
  const std::string usual = "k<9><<<(n + B - 1) / B, B>>>(out, n);";
  EXPECT_EQ(directions_in(checked, usual), "B+-");
  EXPECT_EQ(directions_in(checked, "k<9><<<ceil(n / float(B)), B>>>(out, n);"), "B+-");
  EXPECT_EQ(directions_in(checked, usual + "k<9><<<1, B>>>(out, n);"), "B+");
  EXPECT_EQ(directions_in(checked, "k<9><<<min((n + B - 1) / B, 4096), B>>>(out, n);"), "B+");
  EXPECT_EQ(directions_in(checked + "if (threadIdx.x < n) ++*out;", usual), "B+");
  EXPECT_EQ(directions_in("if (x > 0) out[x] = 1;", usual), "B-");
  EXPECT_EQ(directions_in("if (x < n) out[blockIdx.y * n + x] = 1;", usual), "B-");
  EXPECT_EQ(directions_in(checked, "n /= B; k<9><<<n, B>>>(out, n);"), "B-");
  EXPECT_EQ(directions_in(checked, "k<9><<<int(n / float(B)), B>>>(out, n);"), "B-");
  EXPECT_EQ(directions_in("if (x < n) out[x] = n / (B - 1);", "k<9><<<B / 1, 1>>>(out, n);"), "");
}

TEST(Tunables, AConstantChangesOnlyInADirectionThatOtherInputsAllow) {
  const Tunables found = tunables_in(R"(
    #define ROUNDED 128
    #define TRUNCATED 128
    #define UNCHECKED (128)
    #define ONE_BLOCK 1024
    #define SIZE 4096
    enum { CAPACITY = 512 };
    constexpr unsigned kStep = 32u;
    int divide_up(int a, int b) { return a % b != 0 ? a / b + 1 : a / b; }
    __global__ void k(int* out, int n) {
      __shared__ int all[CAPACITY], part[kStep];
      for (int i = 0; i < n; i += kStep) if (blockIdx.x * blockDim.x + threadIdx.x < n) *out += all[i] + part[0];
    }
    __global__ void other(int* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 1; }
    void run(int* out, int n) {
      k<<<divide_up(n, ROUNDED), ROUNDED>>>(out, n);
      k<<<n / TRUNCATED, TRUNCATED>>>(out, n);
      k<<<1, ONE_BLOCK>>>(out, n);
      k<<<(SIZE + 63) / 64, 64>>>(out, SIZE);
      other<<<(n + UNCHECKED - 1) / UNCHECKED, UNCHECKED>>>(out);
    })");
  std::vector<std::string> directions;
  for (const TunableConstant& one : found.constants) {
    directions.push_back(one.name + "=" + one.value + (one.why_not_larger.empty() ? " larger" : "") +
                         (one.why_not_smaller.empty() ? " smaller" : "") + " at " +
                         std::to_string(one.places.size()));
  }
  EXPECT_THAT(directions,
              testing::UnorderedElementsAre("ROUNDED=128 larger smaller at 1", "TRUNCATED=128 smaller at 1",
                                            "UNCHECKED=128 smaller at 1", "ONE_BLOCK=1024 larger at 1",
                                            "CAPACITY=512 larger at 1", "kStep=32 larger smaller at 1",
                                            "k_threads=64 larger smaller at 3"));
}

TEST(Tunables, ALaunchThatCannotBeEditedOrWhoseBlockVariesIsNoted) {
  const auto kernel_in = [](const std::string& host) {
    return tunables_in(
               "__global__ void k(int) {}\n#define LAUNCH k<<<1, 1>>>(0)\nvoid run(int n) { k<<<1, "
               "32>>>(n); " +
               host + " }")
        .kernels.at(0);
  };
  const TunableKernel plain = kernel_in("cudaFuncSetCacheConfig(k, cudaFuncCachePreferL1);");
  EXPECT_TRUE(plain.has_constant_block() && !plain.has_other_launches);
  EXPECT_FALSE(kernel_in("if (n < 9) k<<<1, 1024>>>(n);").has_constant_block());
  for (const char* host :
       {"void run(int n) { dim3 block(32); block.y = n; k<<<1, block>>>(0, 0); }",
        "int threads = 32; void run() { k<<<1, threads>>>(0, 0); }",
        "void go(int threads) { k<<<1, threads>>>(0, 0); } void run() { go(32); }",
        "static void go(int threads) { k<<<1, threads>>>(0, 0); } void run() { go(32); go(64); }"})
    EXPECT_FALSE(tunables_in(std::string{"__global__ void k(int*, int*) {}"} + host)
                     .kernels.at(0)
                     .has_constant_block())
        << host;
  EXPECT_TRUE(tunables_in("__global__ void k(int*, int*) {} void run(int* a) { k<<<1, 1>>>(a, a + 1); }")
                  .kernels.at(0)
                  .is_given_aliases);
  for (const char* host : {"LAUNCH;", "cudaLaunchKernel((void*)k, 1, 1, nullptr);", "k<<<1, 1>>>(unknown);",
                           "\n#ifndef __CUDA_ARCH__\nk<<<1, 1>>>(n);\n#endif\n"})
    EXPECT_TRUE(kernel_in(host).has_other_launches) << host;
  EXPECT_THAT(tunables_in("__global__ void k(int) {} __global__ void k(float) {}").kernels.at(0).obstacle,
              HasSubstr("several"));
}

TEST(Tunables, EveryEditCompilesWithoutWarnings) {
  const CurrentProject project;
  project.add_program("every_edit.cu");
  Workbench bench{
      {nvcc_path() +
       " -Werror=all-warnings -Xcompiler=-Wall,-Wconversion,-Wno-sign-conversion,-Werror -c every_edit.cu"},
      {project.path()},
      1};
  KernelRuns run;
  for (const auto& [name, arguments] :
       {std::pair{"stencil", 4U}, {"strides", 3}, {"unchecked", 1}, {"reverses", 3}, {"bumps_pointers", 3}})
    run[name] = {name,
                 1,
                 {{{{64, 64, 1}, {16, 8, 1}, 32}, 1}},
                 std::vector<std::optional<std::uint64_t>>(arguments, 0xffffffff)};
  const Sources sources = read_sources(bench.original(), bench.build_original(), run, {});
  std::vector<std::string> notes;
  const std::vector<Knob> knobs = knobs_of(sources.tunables, run, {}, notes);
  const FileTexts texts = sources.with(edits_for(sources, knobs, every_edit(knobs, 0), run));
  EXPECT_EQ(bench.build(1, {texts}), "");
  EXPECT_THAT(texts.begin()->second, testing::AllOf(HasSubstr("n == -1 &&"), HasSubstr("n == 4294967295ll"),
                                                    HasSubstr("__launch_bounds__(kTile, 1)"),
                                                    HasSubstr("int n, const unsigned tuned_blocks);"),
                                                    HasSubstr("decltype(out) out")));
}

}  // namespace
}  // namespace gtune::program
