/* Tells an old call from a new one by its number of arguments, in C as in C++. A new call passes unchanged. */
#ifndef NVCCFIX_ARGUMENTS_H
#define NVCCFIX_ARGUMENTS_H

/* MSVC's traditional preprocessor passes __VA_ARGS__ on as one argument unless it is scanned again. */
#define NVCCFIX_SAME(...) __VA_ARGS__
#define NVCCFIX_CALL(macro, ...) NVCCFIX_SAME(macro(__VA_ARGS__))
#define NVCCFIX_TENTH(a, b, c, d, e, f, g, h, i, tenth, ...) tenth

/* `old` for that many arguments, else `now`. */
#define NVCCFIX_IF_2(old, now, ...) NVCCFIX_CALL(NVCCFIX_TENTH, __VA_ARGS__, now, now, now, now, now, now, now, old, now, ~)
#define NVCCFIX_IF_3(old, now, ...) NVCCFIX_CALL(NVCCFIX_TENTH, __VA_ARGS__, now, now, now, now, now, now, old, now, now, ~)
#define NVCCFIX_IF_4(old, now, ...) NVCCFIX_CALL(NVCCFIX_TENTH, __VA_ARGS__, now, now, now, now, now, old, now, now, now, ~)
#define NVCCFIX_IF_5(old, now, ...) NVCCFIX_CALL(NVCCFIX_TENTH, __VA_ARGS__, now, now, now, now, old, now, now, now, now, ~)
#define NVCCFIX_IF_6(old, now, ...) NVCCFIX_CALL(NVCCFIX_TENTH, __VA_ARGS__, now, now, now, old, now, now, now, now, now, ~)
#define NVCCFIX_IF_7(old, now, ...) NVCCFIX_CALL(NVCCFIX_TENTH, __VA_ARGS__, now, now, old, now, now, now, now, now, now, ~)

/* `name`, or with `count` arguments `nvccfix_old`. A project's own overload is renamed along with its calls. */
#define NVCCFIX_BY_COUNT(count, old, name, ...) NVCCFIX_IF_##count(nvccfix_##old, name, __VA_ARGS__)(__VA_ARGS__)

/* A template gives way to a fallback that the project has written itself. */
#if defined(__cplusplus) && (__cplusplus >= 201103L || defined(_MSC_VER))
#define NVCCFIX_GIVES_WAY
#define NVCCFIX_RESTORED template <class = void> static inline
#else
#define NVCCFIX_RESTORED static __inline
#endif

#endif
