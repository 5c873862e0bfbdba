/* Leaves the name in NVCCFIX_MARK in an object, to tell later which cures it was compiled under. */
#if defined(NVCCFIX_MARK) && !defined(NVCCFIX_HAS_MARK) && !defined(__ASSEMBLER__) && !defined(__CUDA_ARCH__)
#define NVCCFIX_HAS_MARK
#define NVCCFIX_MARK_QUOTED(name) #name
#define NVCCFIX_MARK_TEXT(name) NVCCFIX_MARK_QUOTED(name)
#ifdef _MSC_VER
/* An alias that nothing uses. */
#pragma comment(linker, "/alternatename:" NVCCFIX_MARK_TEXT(NVCCFIX_MARK) "=nvccfix_unused")
#elif defined(__ELF__)
#pragma GCC system_header
/* The comment outlasts `strip`, and the symbol shows in an object for link-time optimisation. It has no size, so
 * that it shifts none of the object's data. */
__asm__(".ident \"" NVCCFIX_MARK_TEXT(NVCCFIX_MARK) "\"");
extern const char NVCCFIX_MARK[0] __attribute__((weak, visibility("hidden")));
const char NVCCFIX_MARK[0] = {};
#endif
#endif
