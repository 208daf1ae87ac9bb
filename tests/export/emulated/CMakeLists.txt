# add's exported header, compiled for the host and run on the emulated GPU: once with the recorded winners, and
# once with none.
add_executable(export_header export_header.cpp)
target_link_libraries(export_header PRIVATE gtune_export gtune_db gtune_add)

add_library(emulated_plan_tests OBJECT plan_test.cpp)
target_link_libraries(emulated_plan_tests PUBLIC plan_example gtune_add)

# The suffix .cu keeps clang-tidy away from a file whose header exists only after a build.
set_source_files_properties(plan_on_host.cu PROPERTIES LANGUAGE CXX)

function(gtune_emulated_plan_test name)
  set(header ${CMAKE_CURRENT_BINARY_DIR}/${name}/add_tuned.h)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(OUTPUT ${header} COMMAND export_header ${header} ${ARGN} DEPENDS export_header ${ARGN} VERBATIM)
  add_executable(${name}_plan_test plan_on_host.cu ${header})
  target_include_directories(${name}_plan_test SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name})
  target_compile_definitions(${name}_plan_test PRIVATE EXPORTED_WITH_WINNERS=$<BOOL:${ARGN}>)
  target_link_libraries(${name}_plan_test PRIVATE emulated_cuda emulated_plan_tests GTest::gtest_main)
  gtest_discover_tests(${name}_plan_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS host TIMEOUT 600)
endfunction()

gtune_emulated_plan_test(tuned ${CMAKE_CURRENT_SOURCE_DIR}/../add/recorded_h100_winners.json)
gtune_emulated_plan_test(untuned)
