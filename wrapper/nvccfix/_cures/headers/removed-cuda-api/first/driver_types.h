/* The real header would read the runtime's from beside it, past their wrappers. */
#include "nvccfix/before_runtime.h"
#ifdef _MSC_VER
#include <../include/driver_types.h>
#else
#pragma GCC system_header
#include_next <driver_types.h>
#endif
#include "nvccfix/after_runtime.h"
