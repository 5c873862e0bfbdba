# For FetchContent and add_subdirectory. nvccfix has nothing to build.
include("${CMAKE_CURRENT_LIST_DIR}/cmake/NvccFix.cmake")
