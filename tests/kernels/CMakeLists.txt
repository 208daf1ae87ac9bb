add_subdirectory(harness)
gtune_add_family_folders()

gtune_add_test(family_parts_test
  SOURCES elements_test.cpp parameter_table_test.cpp source_tree_test.cpp space_test.cpp
          runtime/copy_team_test.cpp runtime/nearness_test.cpp runtime/transfer_choice_test.cpp
  LIBRARIES gtune_family Threads::Threads)

gtune_add_test(call_order_test SOURCES runtime/call_order_test.cpp LIBRARIES gtune::cuda_headers)

gtune_add_test(compare_test SOURCES probes/compare_test.cpp LIBRARIES gtune_harness gtune_test_families)

gtune_add_test(number_table_test SOURCES number_table_test.cpp LIBRARIES gtune_family fmt::fmt)
