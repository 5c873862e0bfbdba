#if defined(_MSC_VER) && __has_include(<../cccl/cub/config.cuh>)
#include <../cccl/cub/config.cuh>
#elif defined(_MSC_VER)
#include <../include/cub/config.cuh>
#else
#pragma GCC system_header
#include_next <cub/config.cuh>
#endif
#include "../../first/nvccfix/cub.h"
