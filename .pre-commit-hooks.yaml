- id: nvccfix-check
  name: nvccfix check
  description: Finds backslash paths in CMake sources. Add --fix to args to mend them.
  entry: nvccfix check
  language: python
  files: (^|/)CMakeLists\.txt$|\.cmake$
