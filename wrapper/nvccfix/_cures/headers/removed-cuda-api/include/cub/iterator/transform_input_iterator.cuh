#include <cub/config.cuh>
#include "../../../first/nvccfix/cub_iterators.h"
