// CUDA 11.8 and 12.9: what CUB 3 and Thrust 3 dropped.
#include <thrust/execution_policy.h>
#include <thrust/functional.h>
#include <thrust/limits.h>
#include <thrust/optional.h>
#include <thrust/reduce.h>

#include <cub/cub.cuh>
#include <cub/iterator/constant_input_iterator.cuh>
#include <cub/iterator/counting_input_iterator.cuh>
#include <cub/iterator/discard_output_iterator.cuh>
#include <cub/iterator/transform_input_iterator.cuh>
#if OLD < 12
#include <thrust/system/cuda/experimental/pinned_allocator.h>
#endif

#include "support.h"

#define PRINT(...) printf("%s: %g\n", #__VA_ARGS__, (double)(__VA_ARGS__))

struct Odd : thrust::unary_function<int, bool> {
    __host__ __device__ result_type operator()(argument_type x) const { return x % 2; }
};
struct Less : thrust::binary_function<int, int, bool> {
    __host__ __device__ bool operator()(first_argument_type a, second_argument_type b) const { return a < b; }
};
struct Hit {
    float distance;
    int index;
    __host__ __device__ bool operator<(const Hit& other) const { return distance < other.distance; }
    __host__ __device__ bool operator>(const Hit& other) const { return distance > other.distance; }
};

#define MINE out[threadIdx.x]
__global__ void lane(int* out) { MINE = cub::LaneId(); }
__global__ void warp(int* out) { MINE = cub::WarpId() < 64; }
__global__ void below(int* out) { MINE = cub::LaneMaskLt() ^ cub::LaneMaskLe(); }
__global__ void above(int* out) { MINE = cub::LaneMaskGt() ^ cub::LaneMaskGe(); }
__global__ void block_votes(int* out) {
    cub::CTA_SYNC();
    MINE = cub::CTA_SYNC_AND(MINE < 31) ^ cub::CTA_SYNC_OR(MINE == 9) << 1;
}
__global__ void warp_votes(int* out) {
    cub::WARP_SYNC(~0u);
    MINE = cub::WARP_ANY(MINE == 9, ~0u) ^ cub::WARP_ALL(MINE < 31, ~0u) << 1 ^ cub::WARP_BALLOT(MINE < 4, ~0u) << 2;
}

int main() {
    SHOW(lane, 32, 32), SHOW(warp, 1, 32), SHOW(below, 4, 32), SHOW(above, 4, 32), SHOW(block_votes, 1, 32), SHOW(warp_votes, 1, 32);

    PRINT(cub::Sum()(2, 3)), PRINT(cub::Max()(2, 3)), PRINT(cub::Min()(2, 3)), PRINT(cub::Equality()(2, 2)), PRINT(cub::Inequality()(2, 2));
#if OLD < 12  // 12.9 itself differs here from the releases before it
    volatile float unknown = NAN;
    float nan = unknown;
    PRINT(cub::Min()(Hit{1, 0}, Hit{1, 7}).index), PRINT(cub::Max()(Hit{1, 0}, Hit{1, 7}).index);
    PRINT(cub::Min()(nan, 1.f)), PRINT(cub::Min()(1.f, nan)), PRINT(cub::Max()(nan, 1.f)), PRINT(cub::Max()(1.f, nan));
    PRINT(cub::Min()(0.f, -0.f)), PRINT(cub::Max()(-0.f, 0.f));
    PRINT(cub::If<false, int, char>::Type(300)), PRINT(cub::Equals<int, int>::VALUE), PRINT(cub::Equals<int, char>::NEGATE);
    PRINT(thrust::cuda::experimental::pinned_allocator<int>().max_size());
    PRINT(thrust::not1(Odd())(4)), PRINT(thrust::not2(Less())(4, 3));
    PRINT(thrust::unary_negate<Odd>(Odd())(3)), PRINT(thrust::binary_negate<Less>(Less())(3, 4));
#else
    PRINT(cub::Difference()(2, 3)), PRINT(cub::Division()(7, 2)), PRINT(cub::Max()(2, 3.5)), PRINT(cub::Sum()('d', 'd'));
#endif
    PRINT(CUB_MAX(2, 3)), PRINT(CUB_MIN(2, 3)), PRINT(CUB_QUOTIENT_FLOOR(7, 2)), PRINT(CUB_QUOTIENT_CEILING(7, 2));
    PRINT(CUB_ROUND_UP_NEAREST(7, 4)), PRINT(CUB_ROUND_DOWN_NEAREST(7, 4)), PRINT(cub::DivideAndRoundUp(7, 2));
    PRINT(cub::Int2Type<4>::VALUE), PRINT(cub::FpLimits<float>::Lowest()), PRINT(cub::FpLimits<double>::Max());

    cub::TransformInputIterator<int, Odd, cub::CountingInputIterator<int>> odds(cub::CountingInputIterator<int>(3), Odd());
    PRINT(*odds), PRINT(odds[1]), PRINT((odds + 5) - odds), PRINT(thrust::reduce(thrust::host, odds, odds + 5));
    cub::CountingInputIterator<unsigned char> bytes(250);
    PRINT(bytes[3]), PRINT(bytes[9]), PRINT(cub::CountingInputIterator<float>(0.5f)[2]);
    cub::ConstantInputIterator<float> constant(1.5f, 4);
    PRINT(constant[9]), PRINT((constant + 3) - constant), PRINT((cub::DiscardOutputIterator<>(2) + 3) - cub::DiscardOutputIterator<>());

    thrust::optional<int> none = thrust::nullopt;
    PRINT(thrust::identity<int>()(6.5)), PRINT(none.value_or(4)), PRINT(thrust::numeric_limits<short>::max());
}
