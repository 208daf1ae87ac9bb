gtune_add_test(reduce_kernels_test
  SOURCES answers_test.cpp cases.cpp determinism_test.cpp kernels_test.cpp
  LIBRARIES gtune_harness gtune_reduce)

gtune_add_test(reduce_family_test SOURCES patterns_test.cpp space_test.cpp LIBRARIES gtune_reduce)
