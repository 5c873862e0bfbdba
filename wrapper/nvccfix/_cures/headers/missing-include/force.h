/* Headers that the standard library, CUDA or Thrust once included on the side. */
#if !defined(NVCCFIX_MISSING_INCLUDE_H) && !defined(__ASSEMBLER__)
#define NVCCFIX_MISSING_INCLUDE_H
#ifdef __GNUC__
#pragma GCC system_header
#endif
#include <float.h>
#include <stddef.h>

#if (!defined(__cplusplus) || defined(NVCCFIX_OWN_LIBRARY_SETTINGS)) && defined(__UINT32_TYPE__)
/* Not <stdint.h>: a header of the C library would settle _GNU_SOURCE and its kin before the source could define them. */
typedef __INT8_TYPE__ int8_t;
typedef __INT16_TYPE__ int16_t;
typedef __INT32_TYPE__ int32_t;
typedef __INT64_TYPE__ int64_t;
typedef __UINT8_TYPE__ uint8_t;
typedef __UINT16_TYPE__ uint16_t;
typedef __UINT32_TYPE__ uint32_t;
typedef __UINT64_TYPE__ uint64_t;
typedef __INTPTR_TYPE__ intptr_t;
typedef __UINTPTR_TYPE__ uintptr_t;
#else
#include <limits.h>
#include <stdint.h>
#endif

/* Each of the rest brings names that a project may use for its own ends, so a build can ask for only some. */
#if defined(__cplusplus) && (__cplusplus >= 201103L || defined(_MSC_VER)) && !defined(NVCCFIX_OWN_LIBRARY_SETTINGS)
#ifdef NVCCFIX_PARTS_MISSING_INCLUDE
#define NVCCFIX_EVERY_HEADER 0
#else
#define NVCCFIX_EVERY_HEADER 1
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_ALGORITHM)
#include <algorithm>
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_ARRAY)
#include <array>
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_ATOMIC)
#include <atomic>
#endif
#if (NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_CASSERT)) && !defined(NVCCFIX_OWN_NDEBUG)
#include <cassert>
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_CHRONO)
#include <chrono>
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_CSTDDEF)
#include <cstddef>
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_CSTDINT)
#include <cstdint>
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_CSTDIO)
#include <cstdio>
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_CSTDLIB)
#include <cstdlib>
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_CSTRING)
#include <cstring>
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_FUNCTIONAL)
#include <functional>
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_IOSTREAM)
#include <iostream>
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_ITERATOR)
#include <iterator>
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_LIMITS)
#include <limits>
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_MEMORY)
#include <memory>
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_MUTEX)
#include <mutex>
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_NUMERIC)
#include <numeric>
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_SSTREAM)
#include <sstream>
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_STDEXCEPT)
#include <stdexcept>
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_STRING)
#include <string>
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_SYSTEM_ERROR)
#include <system_error>
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_THREAD)
#include <thread>
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_TUPLE)
#include <tuple>
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_TYPE_TRAITS)
#include <type_traits>
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_UNORDERED_MAP)
#include <unordered_map>
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_UTILITY)
#include <utility>
#endif
#if NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_VECTOR)
#include <vector>
#endif
#if (NVCCFIX_EVERY_HEADER || defined(NVCCFIX_PART_OPTIONAL)) && (__cplusplus >= 201703L || _MSVC_LANG >= 201703L)
#include <optional>
#endif
/* These are seldom missed, and their names often taken. */
#ifdef NVCCFIX_PART_CMATH
#include <cmath>
#endif
#ifdef NVCCFIX_PART_CONDITION_VARIABLE
#include <condition_variable>
#endif
#ifdef NVCCFIX_PART_CTIME
#include <ctime>
#endif
#ifdef NVCCFIX_PART_FSTREAM
#include <fstream>
#endif
#ifdef NVCCFIX_PART_IOMANIP
#include <iomanip>
#endif
#ifdef NVCCFIX_PART_MAP
#include <map>
#endif
#ifdef NVCCFIX_PART_SET
#include <set>
#endif
#ifdef NVCCFIX_PART_UNORDERED_SET
#include <unordered_set>
#endif
#if defined(NVCCFIX_PART_UNISTD) && !defined(_WIN32)
#include <unistd.h>
#endif
#if defined(__NVCC__) && defined(__CUDACC__) && !defined(NVCCFIX_OWN_THRUST_SETTINGS)
#include "first-thrust/nvccfix/thrust_headers.h"
#endif
#endif
#endif
