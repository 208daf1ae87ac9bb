add_executable(fake-cuda-program fake_cuda_program.cpp)
target_link_libraries(fake-cuda-program PRIVATE gtune_spool_files gtune_survey)

set(definitions GTUNE_NVCC="${GTUNE_NVCC}" GTUNE_TUNED_PROGRAMS="${CMAKE_CURRENT_SOURCE_DIR}/programs")
gtune_add_test(program_tests SOURCES knob_search_test.cpp project_copy_test.cpp result_check_test.cpp sources_test.cpp
                                     tune_test.cpp
                             LIBRARIES gtune_program gtune_test_user DEFINITIONS ${definitions}
                             RUNS emulated-gtune fake-cuda-program gtune-draft)
gtune_add_test(spec_gpu_tests SOURCES tune_gpu_test.cpp LIBRARIES gtune_program
                              DEFINITIONS GTUNE_TUNED_PROGRAMS="${CMAKE_CURRENT_SOURCE_DIR}/programs" LABEL gpu)
