#ifdef _MSC_VER
#include <../include/cudnn.h>
#else
#pragma GCC system_header
#include_next <cudnn.h>
#endif
#include "../first/nvccfix/cudnn_algorithms.h"
