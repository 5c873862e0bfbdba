/* What CUB 3 dropped. Names that come in by `using namespace` give way to a project's own fallbacks in `cub`. */
#if defined(CUB_VERSION) && CUB_VERSION >= 300000 && !defined(NVCCFIX_CUB_H)
#define NVCCFIX_CUB_H
#include <cuda/std/functional>
#include <cuda/std/limits>
#include <cuda/std/type_traits>

#ifndef CUB_MAX
#define CUB_MAX(a, b) (((b) > (a)) ? (b) : (a))
#endif
#ifndef CUB_MIN
#define CUB_MIN(a, b) (((b) < (a)) ? (b) : (a))
#endif
#ifndef CUB_QUOTIENT_FLOOR
#define CUB_QUOTIENT_FLOOR(x, y) ((x) / (y))
#endif
#ifndef CUB_QUOTIENT_CEILING
#define CUB_QUOTIENT_CEILING(x, y) (((x) + (y) - 1) / (y))
#endif
#ifndef CUB_ROUND_UP_NEAREST
#define CUB_ROUND_UP_NEAREST(x, y) (CUB_QUOTIENT_CEILING(x, y) * (y))
#endif
#ifndef CUB_ROUND_DOWN_NEAREST
#define CUB_ROUND_DOWN_NEAREST(x, y) (CUB_QUOTIENT_FLOOR(x, y) * (y))
#endif

CUB_NAMESPACE_BEGIN
namespace nvccfix_restored {
using Sum = ::cuda::std::plus<>;
using Difference = ::cuda::std::minus<>;
using Division = ::cuda::std::divides<>;
using Equality = ::cuda::std::equal_to<>;
using Inequality = ::cuda::std::not_equal_to<>;

/* Not cuda::maximum and cuda::minimum: these keep their first argument on a tie or a NaN. */
#define NVCCFIX_EXTREME(Name, is_better) \
    struct Name { \
        _CCCL_EXEC_CHECK_DISABLE \
        template <class A, class B> \
        _CCCL_HOST_DEVICE constexpr ::cuda::std::common_type_t<A, B> operator()(const A& a, const B& b) const { \
            return b is_better a ? b : a; \
        } \
    };
NVCCFIX_EXTREME(Max, >)
NVCCFIX_EXTREME(Min, <)

template <int value> struct Int2Type { enum { VALUE = value }; };
template <class A, class B> struct Equals { enum { VALUE = ::cuda::std::is_same_v<A, B>, NEGATE = !VALUE }; };
template <bool condition, class Then, class Else> struct If { using Type = ::cuda::std::conditional_t<condition, Then, Else>; };

template <class T> struct FpLimits {
    static_assert(::cuda::std::numeric_limits<T>::is_specialized, "this type has no numeric_limits");
    static _CCCL_HOST_DEVICE T Max() { return (::cuda::std::numeric_limits<T>::max)(); }
    static _CCCL_HOST_DEVICE T Lowest() { return ::cuda::std::numeric_limits<T>::lowest(); }
};

template <class N, class D> _CCCL_HOST_DEVICE constexpr N DivideAndRoundUp(N n, D d) {
    return static_cast<N>(n / d + (n % d != 0 ? 1 : 0));
}

#ifdef __CUDACC__
#define NVCCFIX_REGISTER(name, special) \
    __device__ __forceinline__ unsigned name() { \
        unsigned value; \
        asm volatile("mov.u32 %0, %%" #special ";" : "=r"(value)); \
        return value; \
    }
NVCCFIX_REGISTER(LaneId, laneid)
NVCCFIX_REGISTER(WarpId, warpid)
NVCCFIX_REGISTER(LaneMaskLt, lanemask_lt)
NVCCFIX_REGISTER(LaneMaskLe, lanemask_le)
NVCCFIX_REGISTER(LaneMaskGt, lanemask_gt)
NVCCFIX_REGISTER(LaneMaskGe, lanemask_ge)

__device__ __forceinline__ void CTA_SYNC() { __syncthreads(); }
__device__ __forceinline__ int CTA_SYNC_AND(int vote) { return __syncthreads_and(vote); }
__device__ __forceinline__ int CTA_SYNC_OR(int vote) { return __syncthreads_or(vote); }
__device__ __forceinline__ void WARP_SYNC(unsigned mask) { __syncwarp(mask); }
__device__ __forceinline__ int WARP_ANY(int vote, unsigned mask) { return __any_sync(mask, vote); }
__device__ __forceinline__ int WARP_ALL(int vote, unsigned mask) { return __all_sync(mask, vote); }
__device__ __forceinline__ int WARP_BALLOT(int vote, unsigned mask) { return __ballot_sync(mask, vote); }
#endif
}
using namespace nvccfix_restored;
CUB_NAMESPACE_END
#endif
