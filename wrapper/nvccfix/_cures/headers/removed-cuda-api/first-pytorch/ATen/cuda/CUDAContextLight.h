/* PyTorch keeps a cudaDeviceProp for each device, which its own library has filled without the old fields.
   Its two declarations get other names for the length of its header, so that no macro reaches a project's own. */
#if !defined(NVCCFIX_PYTORCH_PROPERTIES_H) && !defined(USE_ROCM)
#define NVCCFIX_PYTORCH_PROPERTIES_H
#include <cuda_runtime_api.h>
#ifdef NVCCFIX_PROPERTIES_H
#define getDeviceProperties nvccfix_unused_getDeviceProperties
#define getCurrentDeviceProperties nvccfix_unused_getCurrentDeviceProperties
#define NVCCFIX_RENAMED_PYTORCH_PROPERTIES
#endif
#endif
#ifdef _MSC_VER
#include <../include/ATen/cuda/CUDAContextLight.h>
#else
#pragma GCC system_header
#include_next <ATen/cuda/CUDAContextLight.h>
#endif

#ifdef NVCCFIX_RENAMED_PYTORCH_PROPERTIES
#undef NVCCFIX_RENAMED_PYTORCH_PROPERTIES
#undef getDeviceProperties
#undef getCurrentDeviceProperties
#include <mutex>

namespace at::cuda {
inline cudaDeviceProp* nvccfix_pytorchs_properties(c10::DeviceIndex device) {
    extern TORCH_CUDA_CPP_API cudaDeviceProp* getDeviceProperties(c10::DeviceIndex); /* seen only here */
    return getDeviceProperties(device);
}

inline namespace nvccfix_restored {
inline cudaDeviceProp* getDeviceProperties(c10::DeviceIndex device) {
    static std::mutex mutex;
    cudaDeviceProp* properties = nvccfix_pytorchs_properties(device);
    std::lock_guard<std::mutex> lock(mutex);
    if (!((int*)(properties + 1))[-2]) { /* maxTexture1DLinear, which no device has as zero */
        cudaError_t error = nvccfix_fill_old_fields(properties, device < 0 ? c10::cuda::current_device() : device);
        TORCH_CHECK(error == cudaSuccess, "CUDA error: ", cudaGetErrorString(error));
    }
    return properties;
}

inline cudaDeviceProp* getCurrentDeviceProperties() { return getDeviceProperties(c10::cuda::current_device()); }
}
}
#endif
