/* Preloaded into a build by `nvccfix run`. Where a process starts nvcc, it starts nvccfix's launcher in its place.
 *
 * NVCCFIX_WATCH names the launcher. NVCCFIX_WATCH_FOR lists what to catch, with blanks. If it is empty, this library
 * does nothing at all.
 *
 *   nvcc     every nvcc
 *   absent   also one at a path where there is none
 *   cmake    a cmake that configures
 *   links    a host compiler that links objects
 *   host     every host compiler
 *   steps    one whose errors the user sees, and each build tool that is listed as =NAME
 *
 * These functions run between vfork and exec, so they allocate nothing and take no lock. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef char *const *words;
typedef int exec_function(const char *, words, words);
typedef int spawn_function(pid_t *, const char *, const posix_spawn_file_actions_t *, const posix_spawnattr_t *, words,
                           words);

/* A call of one of the exec functions if `attributes` and the rest are unused, or of posix_spawn. */
struct call {
  int spawns, searches_path;
  pid_t *pid;
  const posix_spawn_file_actions_t *actions;
  const posix_spawnattr_t *attributes;
};

static exec_function *next_exec[2];
static spawn_function *next_spawn[2];
static const char *library = "";

/* Builds such as SCons clear the environment, so these are put back as this process got them. */
static const char *const kept_names[] = {"NVCCFIX_WATCH=", "NVCCFIX_WATCH_FOR=", "NVCCFIX_RUN=",
                                         "NVCCFIX_CURES=", "NVCCFIX_WATCH_ERRORS=", "NVCCFIX_WATCH_BIN="};
static const char pass_name[] = "NVCCFIX_WATCH_PASS=";
static char kept[COUNT(kept_names)][PATH_MAX + 32];

static size_t length(words list) {
  size_t count = 0;
  while (list && list[count]) count++;
  return count;
}

static int starts_with(const char *text, const char *start) { return !strncmp(text, start, strlen(start)); }

/* `name` ends with its equals sign. */
static const char *value_of(words environment, const char *name) {
  for (; environment && *environment; environment++)
    if (starts_with(*environment, name)) return *environment + strlen(name);
  return NULL;
}

__attribute__((constructor)) static void prepare(void) {
  Dl_info own;
  size_t i;
  if (next_exec[0]) return;
  next_spawn[0] = (spawn_function *)dlsym(RTLD_NEXT, "posix_spawn");
  next_spawn[1] = (spawn_function *)dlsym(RTLD_NEXT, "posix_spawnp");
  next_exec[1] = (exec_function *)dlsym(RTLD_NEXT, "execvpe");
  next_exec[0] = (exec_function *)dlsym(RTLD_NEXT, "execve");
  if (dladdr(&library, &own)) library = own.dli_fname;
  for (i = 0; i < COUNT(kept); i++) {
    const char *value = value_of(environ, kept_names[i]);
    if (value && strlen(value) < PATH_MAX) strcat(strcpy(kept[i], kept_names[i]), value);
  }
}

/* Also takes a version, as in g++-12, and with `any_target` a prefix, as in x86_64-linux-gnu-g++. */
static int is_named(const char *path, const char *name, int any_target) {
  const char *slash = strrchr(path, '/'), *start = slash ? slash + 1 : path, *end = start + strlen(start);
  size_t size = strlen(name);
  while (end > start && strchr("0123456789.", end[-1])) end--;
  if (end > start && end[-1] == '-') end--;
  if ((size_t)(end - start) < size || strncmp(end - size, name, size)) return 0;
  return end - size == start || (any_target && *(end - size - 1) == '-');
}

static int ends_with(const char *text, const char *end) {
  return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

static int has_word(words argv, const char *word) {
  while (*++argv)
    if (!strcmp(*argv, word)) return 1;
  return 0;
}

static int mentions(words argv, const char *text) {
  while (*++argv)
    if (strstr(*argv, text)) return 1;
  return 0;
}

static int is_host_compiler(const char *path) {
  static const char *const hosts[] = {"gcc", "g++", "cc", "c++", "clang", "clang++"};
  size_t i;
  for (i = 0; i < COUNT(hosts); i++)
    if (is_named(path, hosts[i], 1)) return 1;
  return 0;
}

/* It takes an object and something else to mix it with. */
static int links_objects(words argv) {
  int objects = 0, others = 0;
  if (has_word(argv, "-c") || has_word(argv, "-E") || has_word(argv, "-S")) return 0;
  while (*++argv) {
    objects += ends_with(*argv, ".o") + 2 * (**argv == '@');
    others += ends_with(*argv, ".a") || ends_with(*argv, ".so") || starts_with(*argv, "-L");
  }
  return objects && objects + others > 1;
}

static int shows_errors(words environment) {
  const char *shown = value_of(environment, kept_names[4]);
  char stream[PATH_MAX];
  ssize_t size = readlink("/proc/self/fd/2", stream, sizeof stream);
  return shown && size == (ssize_t)strlen(shown) && !strncmp(stream, shown, (size_t)size);
}

/* Whether `kinds` lists the program, or the module or the setup.py that a Python is to run. */
static int is_step(const char *path, words argv, const char *kinds) {
  char name[32];
  if (!argv[0] || has_word(argv, "-") || has_word(argv, "--version") || mentions(argv, "conftest") || mentions(argv, "confmf"))
    return 0;
  if (is_named(path, "python", 0)) {
    while (argv[1] && argv[1][0] == '-' && strcmp(argv[1], "-c")) argv++;
    if (!argv[1] || argv[1][0] == '-') return 0;
    path = ends_with(argv[1], ".py") && strstr(argv[1], "setup") ? "setup.py" : argv[1];
  }
  while ((kinds = strchr(kinds, '='))) {
    size_t size = strcspn(++kinds, " ");
    *name = 0;
    if (size < sizeof name && is_named(path, strncat(name, kinds, size), 0)) return 1;
  }
  return 0;
}

static int is_caught(const char *path, words argv, words environment, const char *kinds) {
  const char *first = argv[1] ? argv[1] : "";
  int has_steps = !!strstr(kinds, "steps");
  if (is_named(path, "cmake", 0)) /* A build calls it thousands of times in these modes. */
    return strstr(kinds, "cmake") && *first && strcmp(first, "-E") && strcmp(first, "-P") &&
           (has_steps || strcmp(first, "--build"));
  /* A cache must see the repaired command, or it would answer with an object made under other settings. */
  if (is_named(path, "ccache", 0) || is_named(path, "sccache", 0)) path = first;
  if (is_named(path, "nvcc", 0)) return 1;
  if (!is_host_compiler(path)) return has_steps && is_step(path, argv, kinds);
  return strstr(kinds, "host") || (strstr(kinds, "links") && links_objects(argv)) ||
         (has_steps && shows_errors(environment) && !mentions(argv, "conftest"));
}

/* An nvcc that is told to compile, and is not one of the places that a search of PATH tries in turn. */
static int stands_for_absent(const char *path, words argv, words environment, const char *kinds) {
  const char *folders = value_of(environment, "PATH="), *slash = strrchr(path, '/');
  size_t size = slash ? (size_t)(slash - path) : 0;
  if (!strstr(kinds, "absent") || !is_named(path, "nvcc", 0) || *path != '/' || !access(path, F_OK)) return 0;
  for (; folders && strcmp(argv[0], path); folders = strchr(folders, ':') ? strchr(folders, ':') + 1 : NULL)
    if (!strncmp(folders, path, size) && strchr(":/", folders[size])) return 0;
  return strlen(path) < PATH_MAX && (mentions(argv, ".cu") || has_word(argv, "-o"));
}

/* The launcher asks this for the program that it then starts in the same process. */
static int is_let_through(words environment) {
  const char *digit = value_of(environment, pass_name);
  long pid = 0;
  while (digit && *digit >= '0' && *digit <= '9' && pid < INT_MAX) pid = pid * 10 + (*digit++ - '0');
  return pid == getpid();
}

/* A program that is not there must fail as it would have: callers try each folder of PATH in turn. */
static int locate(const char *name, int searches_path, char found[PATH_MAX]) {
  const char *folders = strchr(name, '/') ? "" : searches_path ? value_of(environ, "PATH=") : ".";
  while (folders) {
    size_t size = strcspn(folders, ":");
    if (size + strlen(name) + 4 < PATH_MAX) {
      *found = 0;
      if (!strchr(name, '/')) strcat(size ? strncat(found, folders, size) : strcpy(found, "."), "/");
      strcat(strcat(found, name), "/");
      if (access(found, F_OK)) { /* not a folder */
        found[strlen(found) - 1] = 0;
        if (!access(found, X_OK)) return 1;
      }
    }
    folders = folders[size] ? folders + size + 1 : NULL;
  }
  return 0;
}

static size_t room_for(words environment, const char *name, const char *item) {
  const char *value = value_of(environment, name);
  return strlen(name) + (value ? strlen(value) : 0) + strlen(item) + 2;
}

/* Makes sure that a variable's list holds `item`. The entry is built in `room`. */
static void add_item(char **environment, const char *name, const char *item, char *room) {
  const char *value = value_of(environment, name);
  if (value && strstr(value, item)) return;
  strcpy(room, name);
  if (value && *value) strcat(strcat(room, value), ":");
  while (*environment && !starts_with(*environment, name)) environment++;
  *environment = strcat(room, item);
}

static void remove_entry(char **environment, const char *name) {
  while (*environment && !starts_with(*environment, name)) environment++;
  for (; *environment; environment++) environment[0] = environment[1];
}

/* Takes `item` out of a variable's list. The entry is built in `room`. */
static void remove_item(char **environment, const char *name, const char *item, char *room) {
  const char *value = value_of(environment, name), *found = value ? strstr(value, item) : NULL;
  if (!found) return;
  strncat(strcpy(room, name), value, (size_t)(found - value));
  strcat(room, found + strlen(item));
  while (!starts_with(*environment, name)) environment++;
  *environment = room;
}

/* Such as an exported function's. dash would drop it. */
static int has_odd_name(words environment) {
  for (; *environment; environment++)
    if ((*environment)[strspn(*environment, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_")] != '=')
      return 1;
  return 0;
}

static int proceed(struct call call, const char *path, words argv, words environment) {
  if (!call.spawns) return next_exec[call.searches_path](path, argv, environment);
  return next_spawn[call.searches_path](call.pid, path, call.actions, call.attributes, argv, environment);
}

static int start_watched(struct call call, const char *path, words argv, words given) {
  /* Without it, a program built with -fsanitize=address refuses to start under any preloaded library. */
  static const char sanitizer[] = "verify_asan_link_order=0";
  char preload_entry[room_for(given, "LD_PRELOAD=", library)], found[PATH_MAX];
  char sanitizer_entry[room_for(given, "ASAN_OPTIONS=", sanitizer)];
  char path_entry[room_for(given, "PATH=", kept[5])];
  const char *launcher, *kinds, *startup = value_of(given, "NVCCFIX_WATCH_STARTUP=");
  char python_entry[room_for(given, "PYTHONPATH=", startup ? startup : "")];
  size_t count = length(given), i;
  char *environment[count + COUNT(kept) + 4];

  for (i = 0; i < COUNT(environment); i++) environment[i] = i < count ? given[i] : NULL;
  for (i = 0; i < COUNT(kept); i++)
    if (*kept[i] && !value_of(given, kept_names[i])) environment[count++] = kept[i];
  launcher = value_of(environment, kept_names[0]);
  kinds = value_of(environment, kept_names[1]);
  if (!launcher || !kinds || !*kinds) return proceed(call, path, argv, given);
  /* ldd would list this library among a program's own, and another user's loader would complain of it. */
  if (value_of(given, "LD_TRACE_LOADED_OBJECTS=") || (strstr(path, "/ld-") && length(argv) && has_word(argv, "--list")) || access(library, R_OK)) {
    remove_item(environment, "LD_PRELOAD=", library, preload_entry);
    return proceed(call, path, argv, environment);
  }
  add_item(environment, "LD_PRELOAD=", library, preload_entry);
  add_item(environment, "ASAN_OPTIONS=", sanitizer, sanitizer_entry);
  if (startup && is_named(path, "python", 0)) add_item(environment, "PYTHONPATH=", startup, python_entry);
  /* The folder of the nvcc that a cure chose, where the build has made a PATH of its own. */
  if (*kept[5] && value_of(given, "PATH=") && !value_of(given, kept_names[5]))
    add_item(environment, "PATH=", kept[5] + strlen(kept_names[5]), path_entry);

  if (is_let_through(given)) {
    remove_entry(environment, pass_name);
  } else if (length(argv) && is_caught(path, argv, environment, kinds) && !access(launcher, R_OK) &&
             (locate(path, call.searches_path, found) ||
              (stands_for_absent(path, argv, environment, kinds) && strcpy(found, path)))) {
    int needs_bash = has_odd_name(environment) && !access("/bin/bash", X_OK);
    char *through[length(argv) + 5];
    through[0] = (char *)"sh";
    through[1] = (char *)(needs_bash ? "-p" : "--"); /* so that no function takes the place of a command */
    through[2] = (char *)launcher;
    through[3] = (char *)"--watched";
    through[4] = found;
    for (i = 5; i < COUNT(through); i++) through[i] = argv[i - 4];
    return proceed(call, needs_bash ? "/bin/bash" : "/bin/sh", through, environment);
  }
  return proceed(call, path, argv, environment);
}

static int start(struct call call, const char *path, words argv, words environment) {
  prepare(); /* another library's constructor may start a program before ours has run */
  return start_watched(call, path, argv, environment);
}

static int exec(int searches_path, const char *path, words argv, words environment) {
  struct call call = {0, searches_path, NULL, NULL, NULL};
  return start(call, path, argv, environment);
}

int execve(const char *path, words argv, words environment) { return exec(0, path, argv, environment); }
int execv(const char *path, words argv) { return exec(0, path, argv, environ); }
int execvpe(const char *name, words argv, words environment) { return exec(1, name, argv, environment); }
int execvp(const char *name, words argv) { return exec(1, name, argv, environ); }

static int exec_list(int searches_path, int has_environment, const char *path, const char *first, va_list rest) {
  size_t count = 1, i;
  const char *word = first;
  va_list counted;
  va_copy(counted, rest);
  for (; word; count++) word = va_arg(counted, char *);
  va_end(counted);
  {
    char *argv[count];
    for (i = 0; i < count; i++) argv[i] = i ? va_arg(rest, char *) : (char *)first;
    return exec(searches_path, path, argv, has_environment ? va_arg(rest, words) : environ);
  }
}

#define EXEC_LIST(name, searches_path, has_environment)                    \
  int name(const char *path, const char *first, ...) {                     \
    va_list rest;                                                          \
    int result;                                                            \
    va_start(rest, first);                                                 \
    result = exec_list(searches_path, has_environment, path, first, rest); \
    va_end(rest);                                                          \
    return result;                                                         \
  }
EXEC_LIST(execl, 0, 0)
EXEC_LIST(execlp, 1, 0)
EXEC_LIST(execle, 0, 1)

#define SPAWN(name, searches_path)                                                  \
  int name(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions, \
           const posix_spawnattr_t *attributes, words argv, words environment) {    \
    struct call call = {1, searches_path, pid, actions, attributes};                \
    return start(call, path, argv, environment);                                    \
  }
SPAWN(posix_spawn, 0)
SPAWN(posix_spawnp, 1)
