# For `cmake -C`. A folder whose first configure failed under Visual Studio forgets that generator and its tools, and
# keeps the user's options.
if("$CACHE{CMAKE_GENERATOR}" MATCHES "^Visual Studio" AND NOT CMAKE_CUDA_COMPILER)
  foreach(
    name
    GENERATOR
    GENERATOR_INSTANCE
    GENERATOR_PLATFORM
    GENERATOR_TOOLSET
    PLATFORM_INFO_INITIALIZED
    AR
    LINKER
    MT
    RC_COMPILER
  )
    unset(CMAKE_${name} CACHE)
  endforeach()
endif()
