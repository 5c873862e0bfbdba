/* The error for old code whose behaviour cannot be kept. `nvccfix run` reads this wording, and takes the real toolkit. */
#ifndef NVCCFIX_REFUSAL_H
#define NVCCFIX_REFUSAL_H

namespace nvccfix {
template <class> struct never { static const bool value = false; };
}

/* It fails when the template that depends on `Type` is used. */
#define NVCCFIX_REFUSE(Type, name, construct) \
    static_assert(::nvccfix::never<Type>::value, \
        "nvccfix: " #name " cannot be imitated here (" construct "); the last CUDA that builds it is 11.8")
#endif
