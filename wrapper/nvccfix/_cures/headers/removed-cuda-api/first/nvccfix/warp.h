/* Warp calls without a mask worked on whichever threads were active. Since Volta, those need not run in step. */
#if defined(NVCCFIX_RENAMED_VOTES) && !defined(NVCCFIX_WARP_H)
#define NVCCFIX_WARP_H
#undef __any
#undef __all
#undef __ballot

/* Each ranks among a project's overloads as the old one did, and as a template gives way to one of the same signature. */
#define NVCCFIX_WARP_CALL template <class = void> __device__ __forceinline__

#define NVCCFIX_VOTE(Result, name) \
    static __device__ __inline__ Result nvccfix_##name(int vote, int) { return __##name##_sync(__activemask(), vote); } \
    NVCCFIX_WARP_CALL Result __##name(int vote) { return nvccfix_##name(vote, 0); }
NVCCFIX_VOTE(int, any)
NVCCFIX_VOTE(int, all)
NVCCFIX_VOTE(unsigned, ballot)

/* For halves and the like. The empty pack makes it give way to any template of the project. */
#define NVCCFIX_SHUFFLE_OTHERS(name, Lane) \
    template <class T, class... None> \
    __device__ __forceinline__ auto name(T value, Lane lane, int width = 32, None...) -> decltype(name##_sync(0, value, lane)) { \
        return name##_sync(__activemask(), value, lane, width); \
    }
/* A project's template for larger types calls these for its words. One that is built on the _sync call needs none. */
#define NVCCFIX_SHUFFLE(name, Lane, T) \
    NVCCFIX_WARP_CALL T name(T value, Lane lane, int width = 32) { return name##_sync(__activemask(), value, lane, width); }
#define NVCCFIX_SHUFFLE_NUMBERS(name, Lane) \
    NVCCFIX_SHUFFLE(name, Lane, int) NVCCFIX_SHUFFLE(name, Lane, unsigned) \
    NVCCFIX_SHUFFLE(name, Lane, long) NVCCFIX_SHUFFLE(name, Lane, unsigned long) \
    NVCCFIX_SHUFFLE(name, Lane, long long) NVCCFIX_SHUFFLE(name, Lane, unsigned long long) \
    NVCCFIX_SHUFFLE(name, Lane, float) NVCCFIX_SHUFFLE(name, Lane, double)

#ifndef __shfl
NVCCFIX_SHUFFLE_OTHERS(__shfl, int)
#ifndef NVCCFIX_OWN___shfl
NVCCFIX_SHUFFLE_NUMBERS(__shfl, int)
#endif
#endif
#ifndef __shfl_up
NVCCFIX_SHUFFLE_OTHERS(__shfl_up, unsigned)
#ifndef NVCCFIX_OWN___shfl_up
NVCCFIX_SHUFFLE_NUMBERS(__shfl_up, unsigned)
#endif
#endif
#ifndef __shfl_down
NVCCFIX_SHUFFLE_OTHERS(__shfl_down, unsigned)
#ifndef NVCCFIX_OWN___shfl_down
NVCCFIX_SHUFFLE_NUMBERS(__shfl_down, unsigned)
#endif
#endif
#ifndef __shfl_xor
NVCCFIX_SHUFFLE_OTHERS(__shfl_xor, int)
#ifndef NVCCFIX_OWN___shfl_xor
NVCCFIX_SHUFFLE_NUMBERS(__shfl_xor, int)
#endif
#endif
#endif
