add_subdirectory(harness)

# kernel_tests runs CUDA source on the harness, under the sanitizers. family_tests has the rest.
gtune_add_test(kernel_tests SOURCES harness/harness_test.cpp probes/compare_test.cpp LIBRARIES gtune_harness gtune_test_families)
target_compile_options(kernel_tests PRIVATE -O1)
set_target_properties(kernel_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 8)

gtune_add_test(family_tests
  SOURCES elements_test.cpp number_table_test.cpp parameter_table_test.cpp source_tree_test.cpp space_test.cpp
          runtime/copy_team_test.cpp runtime/nearness_test.cpp runtime/transfer_choice_test.cpp
  LIBRARIES gtune_built_in fmt::fmt Threads::Threads)

# This defines the CUDA runtime's functions itself.
gtune_add_test(call_order_test SOURCES runtime/call_order_test.cpp LIBRARIES gtune::cuda_headers)

gtune_add_family_folders()
