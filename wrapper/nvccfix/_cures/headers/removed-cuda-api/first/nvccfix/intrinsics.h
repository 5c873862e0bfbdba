/* Device functions that CUDA 12 kept only under their names with underscores. */
#if CUDART_VERSION >= 12000 && !defined(NVCCFIX_INTRINSICS_H)
#define NVCCFIX_INTRINSICS_H
#if !defined(NVCCFIX_PARTS_REMOVED_CUDA_API) || defined(NVCCFIX_PART_INTRINSICS)

/* Each ranks among a project's overloads as the old one did, and as a template gives way to one of the same signature. */
#define NVCCFIX_INTRINSIC template <class = void> static __device__ __forceinline__

#define NVCCFIX_CONVERSION(To, name, From, usual) \
    NVCCFIX_INTRINSIC To name(From x, cudaRoundMode mode = usual) { \
        return mode == cudaRoundNearest ? __##name##_rn(x) \
             : mode == cudaRoundZero    ? __##name##_rz(x) \
             : mode == cudaRoundPosInf  ? __##name##_ru(x) \
                                        : __##name##_rd(x); \
    }

#if !defined(float_as_int) && !defined(NVCCFIX_OWN_float_as_int)
NVCCFIX_INTRINSIC int float_as_int(float x) { return __float_as_int(x); }
#endif
#if !defined(int_as_float) && !defined(NVCCFIX_OWN_int_as_float)
NVCCFIX_INTRINSIC float int_as_float(int x) { return __int_as_float(x); }
#endif
#if !defined(float_as_uint) && !defined(NVCCFIX_OWN_float_as_uint)
NVCCFIX_INTRINSIC unsigned float_as_uint(float x) { return __float_as_uint(x); }
#endif
#if !defined(uint_as_float) && !defined(NVCCFIX_OWN_uint_as_float)
NVCCFIX_INTRINSIC float uint_as_float(unsigned x) { return __uint_as_float(x); }
#endif
#if !defined(saturate) && !defined(NVCCFIX_OWN_saturate)
NVCCFIX_INTRINSIC float saturate(float x) { return __saturatef(x); }
#endif
#if !defined(mul24) && !defined(NVCCFIX_OWN_mul24)
NVCCFIX_INTRINSIC int mul24(int a, int b) { return __mul24(a, b); }
#endif
#if !defined(umul24) && !defined(NVCCFIX_OWN_umul24)
NVCCFIX_INTRINSIC unsigned umul24(unsigned a, unsigned b) { return __umul24(a, b); }
#endif
#if !defined(float2int) && !defined(NVCCFIX_OWN_float2int)
NVCCFIX_CONVERSION(int, float2int, float, cudaRoundZero)
#endif
#if !defined(float2uint) && !defined(NVCCFIX_OWN_float2uint)
NVCCFIX_CONVERSION(unsigned, float2uint, float, cudaRoundZero)
#endif
#if !defined(int2float) && !defined(NVCCFIX_OWN_int2float)
NVCCFIX_CONVERSION(float, int2float, int, cudaRoundNearest)
#endif
#if !defined(uint2float) && !defined(NVCCFIX_OWN_uint2float)
NVCCFIX_CONVERSION(float, uint2float, unsigned, cudaRoundNearest)
#endif
#endif
#endif
