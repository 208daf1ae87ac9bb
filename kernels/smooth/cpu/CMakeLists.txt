add_library(gtune_smooth_cpu reference.cpp smooth_cpu.cpp tile.cpp)
# Without trapping maths the compiler may turn the branches in half rounding into vector selects.
target_compile_options(gtune_smooth_cpu PRIVATE -O3 -fno-trapping-math)
target_link_libraries(gtune_smooth_cpu PRIVATE OpenMP::OpenMP_CXX)
set_target_properties(gtune_smooth_cpu PROPERTIES UNITY_BUILD OFF)
