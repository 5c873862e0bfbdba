include("${CMAKE_CURRENT_LIST_DIR}/NvccFix.cmake")
