// Stands in for what module.cmake makes of relax.cu. stub_runtime.cpp knows these names.
std::vector<ModuleImage> module_0() {
  return {{75, true, "", {"relax", "report", "weights"}, {"calls_so_far"},
           {{"gtune_layout_0_1", 64 / 8, 4, {1ULL, 4575657226768744449ULL, 1ULL, 1ULL}}}}};
}
