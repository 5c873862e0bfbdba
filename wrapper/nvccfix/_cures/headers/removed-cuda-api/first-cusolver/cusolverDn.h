/* The real header would read the runtime's from beside it, past their wrappers. */
#include "../first/nvccfix/before_runtime.h"
#ifdef _MSC_VER
#include <../include/cusolverDn.h>
#else
#pragma GCC system_header
#include_next <cusolverDn.h>
#endif
#include "../first/nvccfix/after_runtime.h"
