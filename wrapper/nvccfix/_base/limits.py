"""How much input nvccfix takes. docs/limits.md states these figures."""

MIB = 1 << 20

OPTIONS_FILE_BYTES = 1 * MIB
OPTIONS_FILE_DEPTH = 15  # nvcc's own limit
EXPANSION_BYTES = 2 * MIB
EXPANSION_FILES = 1_000
COMMAND_WORDS = 50_000
PASTED_COMMAND_BYTES = 1 * MIB
COMPILE_COMMANDS_BYTES = 128 * MIB
LOG_BYTES = 128 * MIB
CMAKE_FILE_BYTES = 4 * MIB
REQUIREMENTS_BYTES = 16 * MIB
RECIPE_BYTES = MIB // 8
BINARY_TABLE_BYTES = 256 * MIB
WHEEL_BYTES = 16384 * MIB
OWN_CODE_FILES = 2_000  # that one compile with compatibility headers is searched for
OWN_CODE_BYTES = 16 * MIB
ATTEMPTS = 8  # of one `run`
WALKED_FILES = 200_000  # in the search for what a build has made
CHECKED_RESULTS = 50  # the newest of a build's programs and libraries
KEPT_LOGS = 20
PROBE_SECONDS = 10
SLOW_PROBE_SECONDS = 60  # vcvars and test compiles


def describe_size(limit: int) -> str:
    return f"{limit // MIB} MiB" if limit >= MIB else f"{limit >> 10} KiB"
