add_subdirectory(analysis)
add_subdirectory(capture)
add_subdirectory(stored)
