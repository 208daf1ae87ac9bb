add_subdirectory(images)
