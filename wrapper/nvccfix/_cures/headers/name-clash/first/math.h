/* libstdc++'s <math.h> says `using std::lerp`. For its length that is another name, which it brings anyway. */
#ifdef _MSC_VER
#include <../ucrt/math.h>
#else
#pragma GCC system_header
#if defined(__cplusplus) && __cplusplus > 201703L && !defined(lerp) && !defined(NVCCFIX_USES_STANDARD_LERP)
#include <cmath>
#define lerp fma
#include_next <math.h>
#undef lerp
#else
#include_next <math.h>
#endif
#endif
