/* Just enough of a C runtime for cuda_runtime.h. There is no C++ standard library in the lab. */
#pragma once
#ifdef _WIN64
typedef unsigned __int64 size_t;
typedef __int64 ptrdiff_t;
#else
typedef unsigned int size_t;
typedef int ptrdiff_t;
#endif
typedef long clock_t;
#define _ACRTIMP
#define _CRTIMP
#define __CRTDECL __cdecl
#define NULL 0
#define INT_MAX 2147483647
#define UINT_MAX 0xffffffffu
#ifdef __cplusplus
template <class T> bool isinf(T) throw();
template <class T> bool isnan(T) throw();
template <class T> bool isfinite(T) throw();
namespace std {
template <class T> T &&forward(T &);
template <bool B, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <bool B, class T = void> using enable_if_t = typename enable_if<B, T>::type;
template <class T> constexpr bool is_arithmetic_v = true;
template <class A, class B> using _Common_float_type_t = double;
}
extern "C" {
#endif
int __cdecl atexit(void (__cdecl *)(void));
__declspec(noreturn) void __cdecl exit(int);
unsigned short _byteswap_ushort(unsigned short);
unsigned long _byteswap_ulong(unsigned long);
unsigned __int64 _byteswap_uint64(unsigned __int64);
double _j0(double), _j1(double), _jn(int, double), _y0(double), _y1(double), _yn(int, double);
int __cdecl printf(const char *, ...);
typedef struct _iobuf FILE;
int __cdecl fprintf(FILE *, const char *, ...);
#define stderr ((FILE *)0)
#ifdef __cplusplus
}
namespace std { using ::printf; using ::fprintf; }
#endif
