#if defined(_MSC_VER) && __has_include(<../cccl/cub/cub.cuh>)
#include <../cccl/cub/cub.cuh>
#elif defined(_MSC_VER)
#include <../include/cub/cub.cuh>
#else
#pragma GCC system_header
#include_next <cub/cub.cuh>
#endif
#include "../../first/nvccfix/cub_iterators.h"
