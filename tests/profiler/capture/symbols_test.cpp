#include "profiler/capture/spool/spool_reader.hpp"

#include <dlfcn.h>
#include <gmock/gmock.h>
#include <link.h>

#include <filesystem>
#include <fstream>

namespace gtune {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kThisProgram = "/proc/self/exe";

/// The address of the call to this function, as the program's file states it.
[[gnu::noinline]] std::uint64_t address_of_call() {
  void* after_call = __builtin_return_address(0);
  Dl_info info{};
  link_map* module = nullptr;
  dladdr1(after_call, &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP);
  return reinterpret_cast<std::uintptr_t>(after_call) - 1 - module->l_addr;
}

constexpr int kInnerLine = __LINE__ + 1;
[[gnu::always_inline]] inline std::uint64_t inlined_step() { return address_of_call(); }
[[gnu::noinline]] std::uint64_t outer_step() { return inlined_step(); }

auto is_place(const char* function, int line) {
  return testing::FieldsAre(HasSubstr(function), testing::FieldsAre(EndsWith("symbols_test.cpp"), line));
}

TEST(Symbols, NamesEachInlinedFunctionWithItsLine) {
  const std::uint64_t address = outer_step();
  EXPECT_THAT(look_up_code(kThisProgram, {address})[address],
              ElementsAre(is_place("inlined_step", kInnerLine), is_place("::outer_step()", kInnerLine + 1)));
}

TEST(Symbols, LeavesOutAddressesThatNoFunctionCovers) {
  EXPECT_THAT(look_up_code(kThisProgram, {1, std::uint64_t{1} << 40U}), IsEmpty());
}

TEST(Symbols, FindsNothingInAFileThatIsMissingOrIsNoProgram) {
  const std::string script = testing::TempDir() + "gtune-symbols-" + std::to_string(getpid());
  EXPECT_THAT(look_up_code(script, {outer_step()}), IsEmpty());
  std::ofstream{script} << "#!/bin/sh\n";
  EXPECT_THAT(look_up_code(script, {outer_step()}), IsEmpty());
  std::filesystem::remove(script);
}

}  // namespace
}  // namespace gtune
