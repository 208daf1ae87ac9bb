add_subdirectory(smooth/cpu)
