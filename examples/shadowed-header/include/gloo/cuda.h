#pragma once
#include "gloo/config.h"

#if !GLOO_USE_CUDA
#error "Expected GLOO_USE_CUDA to be defined"
#endif
