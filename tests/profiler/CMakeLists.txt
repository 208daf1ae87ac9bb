add_subdirectory(analysis)
add_subdirectory(capture)
