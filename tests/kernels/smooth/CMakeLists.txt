add_subdirectory(cpu)

gtune_add_test(smooth_kernels_test
  SOURCES arithmetic_test.cpp cases.cpp kernels_test.cpp large_images_test.cpp
  LIBRARIES gtune_harness gtune_smooth)

gtune_add_test(smooth_space_test SOURCES space_test.cpp tile_fit_test.cpp LIBRARIES gtune_smooth)
