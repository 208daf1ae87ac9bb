gtune_add_test(command_line_tests
  SOURCES apply_test.cpp bad_input_test.cpp families_test.cpp results_test.cpp sweep_test.cpp
  LIBRARIES gtune_built_in gtune_test_user)
add_dependencies(command_line_tests gtune)

gtune_add_test(profile_command_test SOURCES profile_test.cpp LIBRARIES gtune_scripted_program gtune_test_user)
add_dependencies(profile_command_test gtune)

gtune_add_test(compare_check_test SOURCES compare_check_test.cpp ../../db/examples.cpp LIBRARIES gtune_db gtune_test_user)
add_dependencies(compare_check_test gtune)
