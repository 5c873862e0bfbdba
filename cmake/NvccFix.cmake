# Routes every call of nvcc in a CMake build through nvccfix. See docs/cmake.md.
#
#   include(NvccFix)   # best before project()
#
# Settings: NVCCFIX_DEFINES, NVCCFIX_CCBIN, NVCCFIX_ARCH, NVCCFIX_ENABLE, NVCCFIX_DISABLE, NVCCFIX_ALLOW_UNSUPPORTED,
# NVCCFIX_LOG, NVCCFIX_VERBOSE.
# NVCCFIX_EXECUTABLE names the program where it is not found by itself. Names that start with _nvccfix are private.

include_guard(GLOBAL)

if(CMAKE_VERSION VERSION_LESS 3.20)
  message(WARNING "nvccfix needs CMake 3.20 or later. With this one, use -DCMAKE_CUDA_COMPILER_LAUNCHER=nvccfix.")
  return()
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.20...4.0)

# --- Asking the program --------------------------------------------------------------------------------------------

set_property(GLOBAL PROPERTY _nvccfix_setting_names "DEFINES;CCBIN;ARCH;ENABLE;DISABLE;ALLOW_UNSUPPORTED;LOG;VERBOSE")

# Sets _nvccfix_<key> in the caller for each key of the answer. Arguments are the caller's _nvccfix_ask_* variables.
function(_nvccfix_ask question)
  get_property(program GLOBAL PROPERTY _nvccfix_program)
  set(_nvccfix_ask_BUILD "${CMAKE_BINARY_DIR}")
  get_property(settings GLOBAL PROPERTY _nvccfix_setting_names)
  set(arguments "BUILD;NVCC;CCBIN;CXX;TEXT;KIND;MSVC")
  foreach(name IN LISTS settings)
    get_property(_nvccfix_ask_SETTING_${name} GLOBAL PROPERTY _nvccfix_setting_${name})
    list(APPEND arguments SETTING_${name})
  endforeach()
  foreach(name IN LISTS arguments)
    set(ENV{NVCCFIX_ARGUMENT_${name}} "${_nvccfix_ask_${name}}")
  endforeach()
  execute_process(
    COMMAND ${program} --cmake ${question}
    WORKING_DIRECTORY "${CMAKE_BINARY_DIR}"
    RESULT_VARIABLE status
    OUTPUT_VARIABLE answer
    ERROR_VARIABLE error
    ENCODING UTF8
  )
  foreach(name IN LISTS arguments)
    unset(ENV{NVCCFIX_ARGUMENT_${name}})
  endforeach()
  if(status EQUAL 2 AND error MATCHES "^nvccfix: ")
    message(FATAL_ERROR "${error}")
  endif()
  foreach(key IN LISTS ARGN)
    string(JSON value ERROR_VARIABLE unreadable GET "${answer}" ${key})
    if(unreadable)
      set(value "")
    endif()
    set(_nvccfix_${key} "${value}" PARENT_SCOPE)
  endforeach()
  set(_nvccfix_error "${error}" PARENT_SCOPE)
endfunction()

# Notes the CMake variables, which the program weighs against the environment. A variable starts from the environment's.
function(_nvccfix_read_settings)
  get_property(settings GLOBAL PROPERTY _nvccfix_setting_names)
  foreach(name IN LISTS settings)
    if(NOT DEFINED NVCCFIX_${name} AND NOT "$ENV{NVCCFIX_${name}}" STREQUAL "" AND NOT DEFINED ENV{NVCCFIX_RUN})
      set(NVCCFIX_${name} "$ENV{NVCCFIX_${name}}" CACHE STRING "A setting of nvccfix")
    endif()
    if(DEFINED NVCCFIX_${name}) # else keep what a subdirectory set before its include
      set_property(GLOBAL PROPERTY _nvccfix_setting_${name} "=${NVCCFIX_${name}}")
    endif()
  endforeach()
endfunction()

# Writes the build's launcher with today's settings. Leaves the property _nvccfix_launcher empty if that fails.
function(_nvccfix_make_launcher)
  _nvccfix_read_settings()
  set(keys "launcher;settings;disabled;version;reaches_host;compile_flags;link_flags")
  _nvccfix_ask(launcher ${keys})
  foreach(key IN LISTS keys ITEMS error)
    set_property(GLOBAL PROPERTY _nvccfix_${key} "${_nvccfix_${key}}")
  endforeach()
endfunction()

function(_nvccfix_try_program)
  get_property(launcher GLOBAL PROPERTY _nvccfix_launcher)
  if(NOT launcher AND ARGV0)
    set_property(GLOBAL PROPERTY _nvccfix_program "${ARGV}")
    _nvccfix_make_launcher()
  endif()
endfunction()

# The package that came with this file is the best match, and needs nothing but a Python.
function(_nvccfix_find_program)
  _nvccfix_try_program("${NVCCFIX_EXECUTABLE}")
  set(here "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  # Where a wheel's scripts lie, seen from share/cmake/NvccFix and from site-packages/nvccfix/_cmake.
  set(
    folders
    "${here}/../../../bin"
    "${here}/../../../Scripts"
    "${here}/../../../../../bin"
    "${here}/../../../../Scripts"
  )
  find_program(_nvccfix_script nvccfix HINTS ${folders} NO_CMAKE_FIND_ROOT_PATH)
  get_filename_component(script "${_nvccfix_script}" REALPATH)
  get_filename_component(beside_script "${script}" DIRECTORY)
  foreach(packages "${here}/../.." "${here}/../wrapper")
    if(EXISTS "${packages}/nvccfix/__main__.py")
      set(code "import sys\nassert sys.version_info >= (3, 10), 'nvccfix needs Python 3.10'\n")
      string(APPEND code "sys.path.insert(0, sys.argv.pop(1))\nfrom nvccfix.__main__ import main\nmain()")
      _nvccfix_try_pythons("${beside_script}" -I -c "${code}" "${packages}")
    endif()
  endforeach()
  if(_nvccfix_script)
    # pip's build isolation hides a console script's packages through PYTHONPATH.
    _nvccfix_try_program("${CMAKE_COMMAND}" -E env --unset=PYTHONPATH "${_nvccfix_script}")
    _nvccfix_try_program("${_nvccfix_script}")
  endif()
  unset(_nvccfix_script CACHE)
endfunction()

function(_nvccfix_try_pythons hint)
  _nvccfix_try_python("python3;python" "${hint}" ${ARGN})
  foreach(
    name
    python
    py
    python3.14
    python3.13
    python3.12
    python3.11
    python3.10
  )
    _nvccfix_try_python(${name} "${hint}" ${ARGN})
  endforeach()
endfunction()

function(_nvccfix_try_python names hint)
  find_program(_nvccfix_python NAMES ${names} NAMES_PER_DIR HINTS "${hint}" NO_CMAKE_FIND_ROOT_PATH)
  _nvccfix_try_program("${_nvccfix_python}" ${ARGN})
  unset(_nvccfix_python CACHE)
endfunction()

function(_nvccfix_is_enabled rule result)
  get_property(disabled GLOBAL PROPERTY _nvccfix_disabled)
  if(rule IN_LIST disabled)
    set(${result} FALSE PARENT_SCOPE)
  else()
    set(${result} TRUE PARENT_SCOPE)
  endif()
endfunction()

# Turns backslashes into slashes in the caller's variables, which hold `paths` or `flags`.
function(_nvccfix_mend _nvccfix_ask_KIND)
  _nvccfix_is_enabled(include-backslash _nvccfix_enabled)
  foreach(_nvccfix_name IN LISTS ARGN)
    if(_nvccfix_enabled AND "${${_nvccfix_name}}" MATCHES "\\\\")
      set(_nvccfix_ask_TEXT "${${_nvccfix_name}}")
      _nvccfix_ask(mend text)
      if(NOT _nvccfix_text STREQUAL "")
        set(${_nvccfix_name} "${_nvccfix_text}" PARENT_SCOPE)
      endif()
    endif()
  endforeach()
endfunction()

# The names of a flags variable and of its form for each configuration.
function(_nvccfix_per_configuration result)
  set(names "")
  foreach(base IN LISTS ARGN)
    list(APPEND names ${base})
    foreach(
      configuration
      Debug
      Release
      RelWithDebInfo
      MinSizeRel
      ${CMAKE_BUILD_TYPE}
      ${CMAKE_CONFIGURATION_TYPES}
    )
      string(TOUPPER "${base}_${configuration}" name)
      list(APPEND names ${name})
    endforeach()
  endforeach()
  list(REMOVE_DUPLICATES names)
  set(${result} "${names}" PARENT_SCOPE)
endfunction()

# --- The compiler: identification, try_compile and device link -------------------------------------------------------

# Sets _nvccfix_stand_in and _nvccfix_nvcc for the nvcc given, or else for the one that CMake would find.
function(_nvccfix_make_stand_in _nvccfix_ask_NVCC)
  if(_nvccfix_ask_NVCC STREQUAL "")
    find_program(_nvccfix_found nvcc PATHS "$ENV{CUDA_PATH}/bin" NO_CMAKE_FIND_ROOT_PATH)
    if(_nvccfix_found)
      set(_nvccfix_ask_NVCC "${_nvccfix_found}")
    endif()
    unset(_nvccfix_found CACHE)
  endif()
  _nvccfix_ask(stand-in stand_in nvcc is_watched)
  set(_nvccfix_is_watched "${_nvccfix_is_watched}" PARENT_SCOPE)
  set(_nvccfix_stand_in "${_nvccfix_stand_in}" PARENT_SCOPE)
  set(_nvccfix_nvcc "${_nvccfix_nvcc}" PARENT_SCOPE)
endfunction()

# Where `nvccfix run` watches the configure step, identification is repaired already, and CMake keeps the real nvcc.
macro(_nvccfix_use_stand_in)
  if(_nvccfix_stand_in AND (_NVCCFIX_STAND_IN OR NOT _nvccfix_is_watched))
    # CMake drops the whole cache when the variable and the cache entry disagree.
    set(CMAKE_CUDA_COMPILER "${_nvccfix_stand_in}" CACHE FILEPATH "CUDA compiler" FORCE)
    set(CMAKE_CUDA_COMPILER "${_nvccfix_stand_in}" PARENT_SCOPE)
    set(_NVCCFIX_STAND_IN "${_nvccfix_stand_in}" CACHE INTERNAL "")
    set(_NVCCFIX_NVCC "${_nvccfix_nvcc}" CACHE INTERNAL "")
  endif()
endmacro()

# A build folder keeps the compiler that it has: the stand-in if it began with one, and otherwise nvcc.
function(_nvccfix_prepare_compiler)
  if(_NVCCFIX_STAND_IN)
    if(CMAKE_CUDA_COMPILER AND NOT CMAKE_CUDA_COMPILER STREQUAL _NVCCFIX_STAND_IN)
      _nvccfix_make_stand_in("${CMAKE_CUDA_COMPILER}")
    else()
      _nvccfix_make_stand_in("${_NVCCFIX_NVCC}")
    endif()
    _nvccfix_use_stand_in()
  elseif(NOT CMAKE_CUDA_COMPILER AND "$ENV{NVCCFIX_WATCH_FOR}" STREQUAL "")
    # check_language(CUDA) tries the compiler in another process, which sees only the environment.
    _nvccfix_make_stand_in("$ENV{CUDACXX}")
    if(_nvccfix_stand_in)
      set(ENV{CUDACXX} "${_nvccfix_stand_in}")
    endif()
  endif()
endfunction()

# Runs, in the scope of a watch, just before CMake identifies the CUDA compiler.
macro(_nvccfix_before_identification)
  if(CMAKE_CUDA_COMPILER)
    _nvccfix_make_stand_in("${CMAKE_CUDA_COMPILER}")
  else()
    _nvccfix_make_stand_in("$ENV{CUDACXX}")
  endif()
  _nvccfix_use_stand_in()
  if(_nvccfix_stand_in)
    _nvccfix_choose_host_compiler()
  endif()
  set(_nvccfix_flags "$ENV{CUDAFLAGS}")
  _nvccfix_mend(flags _nvccfix_flags CMAKE_CUDA_FLAGS)
  set(ENV{CUDAFLAGS} "${_nvccfix_flags}")
  if(DEFINED CACHE{CMAKE_CUDA_FLAGS} AND NOT "$CACHE{CMAKE_CUDA_FLAGS}" STREQUAL "")
    set(_nvccfix_flags "$CACHE{CMAKE_CUDA_FLAGS}")
    _nvccfix_mend(flags _nvccfix_flags)
    set_property(CACHE CMAKE_CUDA_FLAGS PROPERTY VALUE "${_nvccfix_flags}")
  endif()
  if(NOT "${CMAKE_CUDA_FLAGS}" STREQUAL "$CACHE{CMAKE_CUDA_FLAGS}")
    set(CMAKE_CUDA_FLAGS "${CMAKE_CUDA_FLAGS}" PARENT_SCOPE)
  endif()
endmacro()

# CMake checks this variable itself and links with it, so a repaired -ccbin would come too late.
macro(_nvccfix_choose_host_compiler)
  set(_nvccfix_ask_NVCC "${_nvccfix_nvcc}")
  set(_nvccfix_ask_CXX "${CMAKE_CXX_COMPILER}")
  set(_nvccfix_ask_CCBIN "$ENV{CUDAHOSTCXX}")
  if(_nvccfix_ask_CCBIN STREQUAL "")
    set(_nvccfix_ask_CCBIN "${CMAKE_CUDA_HOST_COMPILER}")
  endif()
  _nvccfix_ask(host-compiler ccbin message mismatch)
  if(_nvccfix_message)
    message(STATUS "nvccfix: host-compiler: ${_nvccfix_message}")
  endif()
  if(_nvccfix_ccbin)
    unset(ENV{CUDAHOSTCXX})
    set(CMAKE_CUDA_HOST_COMPILER "${_nvccfix_ccbin}" CACHE FILEPATH "Host compiler for nvcc" FORCE)
    set(CMAKE_CUDA_HOST_COMPILER "${_nvccfix_ccbin}" PARENT_SCOPE)
  endif()
  if(_nvccfix_mismatch)
    message(
      WARNING
      "nvccfix: the C++ half of this project, and its link, ${_nvccfix_mismatch}. "
      "Delete the build folder and put `nvccfix run --` in front of cmake."
    )
  endif()
endmacro()

# try_compile takes its launcher from the environment. Set any earlier, it would also displace the project's own.
function(_nvccfix_cover_try_compile)
  get_property(launcher GLOBAL PROPERTY _nvccfix_launcher)
  set(launchers "${launcher}" $ENV{CMAKE_CUDA_COMPILER_LAUNCHER})
  list(REMOVE_DUPLICATES launchers)
  set(ENV{CMAKE_CUDA_COMPILER_LAUNCHER} "${launchers}")
endfunction()

# CMake has no hook for enabling a language, but it sets this variable on entering and leaving each file.
function(_nvccfix_on_list_file _nvccfix_variable _nvccfix_access)
  if(NOT _nvccfix_access STREQUAL "MODIFIED_ACCESS")
    return()
  endif()
  get_filename_component(_nvccfix_file "${CMAKE_CURRENT_LIST_FILE}" NAME)
  get_property(_nvccfix_is_identified GLOBAL PROPERTY _nvccfix_is_identified)
  if(_nvccfix_file STREQUAL "CMakeDetermineCUDACompiler.cmake" AND NOT _nvccfix_is_identified)
    set_property(GLOBAL PROPERTY _nvccfix_is_identified TRUE)
    if(NOT CMAKE_GENERATOR MATCHES "^Visual Studio")
      _nvccfix_before_identification()
    endif()
  elseif(_nvccfix_file STREQUAL "CMakeCUDACompiler.cmake" AND _NVCCFIX_STAND_IN)
    if(NOT "$CACHE{CMAKE_CUDA_COMPILER}" STREQUAL _NVCCFIX_STAND_IN) # the project has forced its nvcc back
      _nvccfix_make_stand_in("$CACHE{CMAKE_CUDA_COMPILER}")
      _nvccfix_use_stand_in()
    endif()
  elseif(_nvccfix_file STREQUAL "FindCUDA.cmake")
    _nvccfix_inside_find_cuda()
  elseif(CMAKE_CUDA_INFORMATION_LOADED)
    _nvccfix_cover_try_compile()
  endif()
endfunction()

# --- FindCUDA --------------------------------------------------------------------------------------------------------

# Mends the variables, and hands those that changed to the scope in which the watch fired.
macro(_nvccfix_mend_in_parent _nvccfix_kind)
  foreach(_nvccfix_each ${ARGN})
    set(_nvccfix_before "${${_nvccfix_each}}")
    _nvccfix_mend(${_nvccfix_kind} ${_nvccfix_each})
    if(NOT "${${_nvccfix_each}}" STREQUAL _nvccfix_before)
      set(${_nvccfix_each} "${${_nvccfix_each}}" PARENT_SCOPE)
      if("$CACHE{${_nvccfix_each}}" STREQUAL _nvccfix_before)
        set_property(CACHE ${_nvccfix_each} PROPERTY VALUE "${${_nvccfix_each}}")
      endif()
    endif()
  endforeach()
endmacro()

macro(_nvccfix_inside_find_cuda)
  _nvccfix_mend_in_parent(paths CUDA_TOOLKIT_ROOT_DIR CUDA_HOST_COMPILER)
  set_property(GLOBAL PROPERTY _nvccfix_find_cuda_ran TRUE)
endmacro()

# FindCUDA reads CUDA_run_nvcc once it has defined its macros, and again just before it fills in a source's script.
function(_nvccfix_on_script_template)
  if(CMAKE_CURRENT_LIST_FILE MATCHES "/FindCUDA\\.cmake$")
    get_property(_nvccfix_is_new GLOBAL PROPERTY _nvccfix_find_cuda_ran)
    set_property(GLOBAL PROPERTY _nvccfix_find_cuda_ran FALSE)
    if(_nvccfix_is_new AND COMMAND cuda_include_directories)
      _nvccfix_wrap_include_directories()
    endif()
    return()
  endif()
  _nvccfix_per_configuration(_nvccfix_names CUDA_NVCC_FLAGS)
  _nvccfix_mend_in_parent(paths CUDA_HOST_COMPILER)
  _nvccfix_mend_in_parent(flags ${_nvccfix_names} CUDA_NVCC_FLAGS_CONFIG CUDA_HOST_FLAGS)
  get_property(_nvccfix_stand_in GLOBAL PROPERTY "_nvccfix_stand_in ${CUDA_NVCC_EXECUTABLE}")
  if(NOT _nvccfix_stand_in)
    _nvccfix_make_stand_in("${CUDA_NVCC_EXECUTABLE}")
    set_property(GLOBAL PROPERTY "_nvccfix_stand_in ${CUDA_NVCC_EXECUTABLE}" "${_nvccfix_stand_in}")
  endif()
  if(_nvccfix_stand_in)
    set(CUDA_NVCC_EXECUTABLE "${_nvccfix_stand_in}" PARENT_SCOPE)
  endif()
  # A changed script is what makes FindCUDA compile again.
  get_property(_nvccfix_settings GLOBAL PROPERTY _nvccfix_settings)
  if(_nvccfix_settings AND NOT CUDA_HOST_FLAGS MATCHES "# nvccfix")
    set(CUDA_HOST_FLAGS "${CUDA_HOST_FLAGS}\n# nvccfix settings ${_nvccfix_settings}" PARENT_SCOPE)
  endif()
endfunction()

# The original is a macro, so it would read a backslash in its argument as an escape.
function(_nvccfix_wrap_include_directories)
  function(cuda_include_directories)
    set(_nvccfix_folders "${ARGN}")
    _nvccfix_mend(paths _nvccfix_folders)
    _cuda_include_directories(${_nvccfix_folders})
    foreach(_nvccfix_name CUDA_NVCC_INCLUDE_DIRS_USER CUDA_NVCC_INCLUDE_ARGS_USER)
      set(${_nvccfix_name} "${${_nvccfix_name}}" PARENT_SCOPE)
    endforeach()
  endfunction()
endfunction()

# --- Directories and targets -----------------------------------------------------------------------------------------

# Linker flags are out of a compile launcher's sight.
function(_nvccfix_to_fastlink text result)
  string(TOLOWER "${text}" lower)
  if(lower MATCHES "debug:full")
    set(_nvccfix_ask_TEXT "${text}")
    set(_nvccfix_ask_MSVC "${MSVC_VERSION}")
    _nvccfix_ask(fastlink text)
    if(NOT _nvccfix_text STREQUAL "" AND NOT _nvccfix_text STREQUAL text)
      set(text "${_nvccfix_text}")
      set_property(GLOBAL PROPERTY _nvccfix_made_fastlink TRUE)
    endif()
  endif()
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Has the host compiler read the cures that `nvccfix run` left here. In a rule, they reach compile_commands.json, come
# before the project's own folders, and make no Makefile compile again.
macro(_nvccfix_name_response_files)
  get_property(_nvccfix_compile GLOBAL PROPERTY _nvccfix_compile_flags)
  get_property(_nvccfix_link GLOBAL PROPERTY _nvccfix_link_flags)
  foreach(_nvccfix_language C CXX CUDA)
    set(_nvccfix_rule CMAKE_${_nvccfix_language}_COMPILE_OBJECT)
    _nvccfix_response_word("${_nvccfix_compile}" ${_nvccfix_rule})
    if(_nvccfix_word AND NOT _nvccfix_language STREQUAL "CUDA")
      set(_nvccfix_start "<CMAKE_${_nvccfix_language}_COMPILER>")
      string(REPLACE "${_nvccfix_start}" "${_nvccfix_start} ${_nvccfix_word}" _nvccfix_text "${${_nvccfix_rule}}")
      set(${_nvccfix_rule} "${_nvccfix_text}" PARENT_SCOPE)
    endif()
    foreach(_nvccfix_kind LINK_EXECUTABLE CREATE_SHARED_LIBRARY CREATE_SHARED_MODULE)
      set(_nvccfix_rule CMAKE_${_nvccfix_language}_${_nvccfix_kind})
      _nvccfix_response_word("${_nvccfix_link}" ${_nvccfix_rule})
      if(_nvccfix_word)
        string(REPLACE "<LINK_LIBRARIES>" "<LINK_LIBRARIES> ${_nvccfix_word}" _nvccfix_text "${${_nvccfix_rule}}")
        set(${_nvccfix_rule} "${_nvccfix_text}" PARENT_SCOPE)
      endif()
    endforeach()
  endforeach()
endmacro()

# Sets _nvccfix_word to the word that names a response file, unless there is no such file or the rule has it.
function(_nvccfix_response_word path rule)
  set(word "")
  if(path AND DEFINED ${rule} AND NOT "${${rule}}" MATCHES "/[.]nvccfix-build/")
    _nvccfix_quote_for_rule("@${path}" word)
  endif()
  set(_nvccfix_word "${word}" PARENT_SCOPE)
endfunction()

# A rule is pasted into a shell command, and before that into a Makefile or build.ninja.
function(_nvccfix_quote_for_rule text result)
  if(NOT CMAKE_HOST_WIN32)
    string(REGEX REPLACE "([\"`$\\\\])" "\\\\\\1" text "${text}")
  endif()
  string(REPLACE "$" "$$" text "${text}")
  set(${result} "\"${text}\"" PARENT_SCOPE)
endfunction()

# Runs at the end of a directory, since the values that its flags have then are the ones that count.
function(_nvccfix_finish_directory)
  _nvccfix_name_response_files()
  _nvccfix_per_configuration(_nvccfix_names CMAKE_CUDA_FLAGS)
  _nvccfix_mend_in_parent(flags ${_nvccfix_names})
  _nvccfix_per_configuration(_nvccfix_names CMAKE_EXE_LINKER_FLAGS CMAKE_SHARED_LINKER_FLAGS CMAKE_MODULE_LINKER_FLAGS)
  foreach(name IN LISTS _nvccfix_names)
    _nvccfix_to_fastlink("${${name}}" flags)
    if(NOT flags STREQUAL "${${name}}")
      set(${name} "${flags}" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# CMake reads the watched variable whenever it makes a target, which is the one sign of life from a subdirectory.
function(_nvccfix_on_new_target)
  get_property(is_scheduled DIRECTORY PROPERTY _nvccfix_is_scheduled)
  if(NOT is_scheduled)
    set_property(DIRECTORY PROPERTY _nvccfix_is_scheduled TRUE)
    cmake_language(DEFER CALL _nvccfix_finish_directory)
  endif()
endfunction()

function(_nvccfix_finish_build)
  # The project may have changed a setting since the include.
  _nvccfix_make_launcher()
  if(_NVCCFIX_STAND_IN)
    _nvccfix_make_stand_in("${_NVCCFIX_NVCC}")
  endif()
  if(CMAKE_GENERATOR MATCHES "^Visual Studio")
    _nvccfix_ask_for_props()
  endif()
  _nvccfix_cover_targets("${CMAKE_SOURCE_DIR}")
  get_property(made_fastlink GLOBAL PROPERTY _nvccfix_made_fastlink)
  if(made_fastlink)
    message(STATUS "nvccfix: debug-fastlink: /DEBUG:Full became /DEBUG:FASTLINK; the PDBs work only on this machine")
  endif()
endfunction()

function(_nvccfix_cover_targets directory)
  get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
  _nvccfix_per_configuration(link_flags LINK_FLAGS)
  foreach(target IN LISTS targets)
    foreach(
      property
      LINK_OPTIONS
      INTERFACE_LINK_OPTIONS
      LINK_LIBRARIES
      INTERFACE_LINK_LIBRARIES
      ${link_flags}
    )
      get_property(before TARGET ${target} PROPERTY ${property})
      _nvccfix_to_fastlink("${before}" after)
      if(NOT after STREQUAL "${before}")
        set_property(TARGET ${target} PROPERTY ${property} "${after}")
      endif()
    endforeach()
    get_property(type TARGET ${target} PROPERTY TYPE)
    if(type MATCHES "^(EXECUTABLE|STATIC|SHARED|MODULE|OBJECT)")
      _nvccfix_cover_target(${target} "${directory}")
    endif()
  endforeach()
  get_property(subdirectories DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    _nvccfix_cover_targets("${subdirectory}")
  endforeach()
endfunction()

function(_nvccfix_cover_target target directory)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  get_property(reaches_host GLOBAL PROPERTY _nvccfix_reaches_host)
  list(FILTER languages INCLUDE REGEX "^(CUDA|C|CXX)$")
  if(NOT reaches_host)
    list(FILTER languages INCLUDE REGEX "CUDA")
  endif()
  if(NOT languages)
    return()
  endif()
  get_property(launcher GLOBAL PROPERTY _nvccfix_launcher)
  get_property(settings GLOBAL PROPERTY _nvccfix_settings)
  if(settings) # the launcher's path stays the same, so this is what rebuilds after a change
    list(JOIN languages "," listed)
    set_property(
      TARGET ${target}
      APPEND
      PROPERTY COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:${listed}>:-DNVCCFIX_SETTINGS_${settings}>"
    )
  endif()
  if(CMAKE_GENERATOR MATCHES "^Visual Studio")
    _nvccfix_cover_msbuild_project(${target})
    return()
  endif()
  _nvccfix_lead_rule(${target} "${directory}" RULE_LAUNCH_COMPILE FALSE is_led)
  if(NOT is_led)
    foreach(language IN LISTS languages)
      get_property(launchers TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER)
      list(REMOVE_ITEM launchers "${launcher}")
      if(NOT language STREQUAL "CUDA") # or a compiler of an unusual name would be taken for a wrapper of nvcc
        list(PREPEND launchers --only-nvcc)
      endif()
      list(PREPEND launchers "${launcher}")
      set_property(TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER "${launchers}")
    endforeach()
  endif()
  if("CUDA" IN_LIST languages AND NOT _NVCCFIX_STAND_IN) # then this is the only way to the device link
    _nvccfix_lead_rule(${target} "${directory}" RULE_LAUNCH_LINK TRUE is_led)
  endif()
endfunction()

# Goes ahead of a RULE_LAUNCH_* launcher. ggml puts ccache there, and a cache cannot work from in front of nvccfix.
function(
  _nvccfix_lead_rule
  target
  directory
  property
  even_if_empty
  result
)
  get_property(theirs TARGET ${target} PROPERTY ${property})
  if(NOT theirs)
    get_directory_property(theirs DIRECTORY "${directory}" ${property}) # falls back to the global one
  endif()
  set(${result} FALSE PARENT_SCOPE)
  if(theirs OR even_if_empty)
    get_property(launcher GLOBAL PROPERTY _nvccfix_launcher)
    _nvccfix_quote_for_rule("${launcher}" launcher)
    set_property(TARGET ${target} PROPERTY ${property} "${launcher} --only-nvcc ${theirs}")
    set(${result} TRUE PARENT_SCOPE)
  endif()
endfunction()

# --- Visual Studio generators, which ignore launchers ----------------------------------------------------------------

# Writes the props file that puts a stand-in before the nvcc that MSBuild chooses.
macro(_nvccfix_ask_for_props)
  set(_nvccfix_ask_NVCC "${_NVCCFIX_TOOLKIT}")
  set(_nvccfix_ask_TEXT "${CMAKE_GENERATOR_TOOLSET}")
  _nvccfix_ask(msbuild props ${ARGV})
  set_property(GLOBAL PROPERTY _nvccfix_props "${_nvccfix_props}")
endmacro()

# Compiler tests and check_language build projects of their own, which only the environment reaches.
function(_nvccfix_prepare_visual_studio)
  set(hooks ForceImportBeforeCppTargets ForceImportAfterCppTargets)
  _nvccfix_ask_for_props(${hooks} toolkit toolset)
  if(NOT _nvccfix_props)
    message(WARNING "nvccfix cannot reach nvcc under MSBuild.\n${_nvccfix_error}")
    return()
  endif()
  foreach(hook IN LISTS hooks)
    set(ENV{${hook}} "${_nvccfix_${hook}}")
  endforeach()
  set(globals "")
  if(_nvccfix_toolkit AND NOT CMAKE_SYSTEM_LOADED) # the first project() fixes the toolset
    set(_NVCCFIX_TOOLKIT "${_nvccfix_toolkit}" CACHE INTERNAL "")
    if(_nvccfix_toolset)
      set(CMAKE_GENERATOR_TOOLSET "${_nvccfix_toolset}" PARENT_SCOPE) # not the cache, which must match the user's -T
    else()
      set(ENV{CudaToolkitDir} "${_nvccfix_toolkit}/")
      list(APPEND globals "CudaToolkitDir=${_nvccfix_toolkit}/")
    endif()
  endif()
  _nvccfix_is_enabled(host-compiler enabled)
  if(enabled AND NOT "$ENV{PROCESSOR_ARCHITECTURE}" STREQUAL "ARM64" AND NOT CMAKE_GENERATOR_TOOLSET MATCHES "host=")
    list(APPEND globals "PreferredToolArchitecture=x64")
  endif()
  set_property(GLOBAL PROPERTY _nvccfix_msbuild_properties "${globals}")
  set(CMAKE_VS_GLOBALS ${CMAKE_VS_GLOBALS} ${globals} PARENT_SCOPE)
endfunction()

function(_nvccfix_cover_msbuild_project target)
  get_property(globals GLOBAL PROPERTY _nvccfix_msbuild_properties)
  foreach(entry IN LISTS globals)
    string(REGEX MATCH "^([^=]+)=(.*)" entry "${entry}")
    set_property(TARGET ${target} PROPERTY VS_GLOBAL_${CMAKE_MATCH_1} "${CMAKE_MATCH_2}")
  endforeach()
  get_property(props GLOBAL PROPERTY _nvccfix_props)
  set_property(TARGET ${target} APPEND PROPERTY VS_PROJECT_IMPORT ${props})
endfunction()

# --- Start -----------------------------------------------------------------------------------------------------------

function(_nvccfix_announce)
  get_property(version GLOBAL PROPERTY _nvccfix_version)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  message(STATUS "nvccfix ${version}: repairing every CUDA compile, device link and try_compile")
  if("CUDA" IN_LIST languages AND NOT _NVCCFIX_STAND_IN)
    message(STATUS "nvccfix: CUDA is enabled already; to cover compiler identification, include it before project()")
  endif()
endfunction()

get_property(_nvccfix_in_try_compile GLOBAL PROPERTY IN_TRY_COMPILE)
if(NOT _nvccfix_in_try_compile)
  _nvccfix_find_program()
endif()
get_property(_nvccfix_launcher GLOBAL PROPERTY _nvccfix_launcher)

if(_nvccfix_launcher)
  _nvccfix_announce()
  if(CMAKE_GENERATOR MATCHES "^Visual Studio")
    _nvccfix_prepare_visual_studio()
  else()
    _nvccfix_prepare_compiler()
  endif()
  if(CMAKE_CUDA_INFORMATION_LOADED)
    _nvccfix_cover_try_compile()
  endif()
  if(COMMAND cuda_include_directories)
    _nvccfix_wrap_include_directories()
  endif()
  if(NOT CMAKE_SCRIPT_MODE_FILE)
    variable_watch(CMAKE_CURRENT_LIST_DIR _nvccfix_on_list_file)
    variable_watch(CUDA_run_nvcc _nvccfix_on_script_template)
    variable_watch(CMAKE_CUDA_SEPARABLE_COMPILATION _nvccfix_on_new_target)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _nvccfix_finish_directory)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _nvccfix_finish_build)
  endif()
elseif(NOT _nvccfix_in_try_compile)
  get_property(_nvccfix_error GLOBAL PROPERTY _nvccfix_error)
  message(
    WARNING
    "nvccfix is not in use: found no working program. Install it, or set NVCCFIX_EXECUTABLE.\n${_nvccfix_error}"
  )
endif()

cmake_policy(POP)
