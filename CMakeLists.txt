cmake_minimum_required(VERSION 3.18)
project(downwind VERSION 0.1.0 LANGUAGES C)

option(DOWNWIND_TESTS "Build the C tests and test drivers" OFF)
option(DOWNWIND_FUZZ "Build the libFuzzer targets; needs clang" OFF)
option(DOWNWIND_WERROR "Treat warnings as errors" OFF)
option(DOWNWIND_LTO "Optimise release builds across files" ON)
set(DOWNWIND_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Assertions guard the proofs, so release builds keep them.
set(CMAKE_C_FLAGS_RELEASE "-O2")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    -Wvla -Wformat-security -Wno-missing-field-initializers
                    -Wno-overlength-strings)
add_compile_definitions(_GNU_SOURCE _DARWIN_C_SOURCE PCRE2_CODE_UNIT_WIDTH=8
                        DOWNWIND_VERSION="${PROJECT_VERSION}")
if(DOWNWIND_WERROR)
  add_compile_options(-Werror)
endif()
if(DOWNWIND_SANITIZE)
  add_compile_options(-fsanitize=${DOWNWIND_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${DOWNWIND_SANITIZE})
  if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    # Relocating the sanitizers' tables is half of the time that the program takes to start.
    add_link_options(-no-pie)
  endif()
endif()
if(DOWNWIND_FUZZ)
  add_compile_options(-g -fsanitize=fuzzer-no-link)
endif()

if(DOWNWIND_LTO AND CMAKE_BUILD_TYPE STREQUAL Release AND NOT DOWNWIND_SANITIZE)
  include(CheckIPOSupported)
  check_ipo_supported(RESULT CMAKE_INTERPROCEDURAL_OPTIMIZATION)
endif()

find_package(Threads REQUIRED)
include(cmake/libraries.cmake)
include(cmake/origin.cmake)

file(GLOB_RECURSE CORE_SOURCES CONFIGURE_DEPENDS src/*.c)
list(FILTER CORE_SOURCES EXCLUDE REGEX "src/cli/main\\.c$")
file(GLOB VIEWER_FILES CONFIGURE_DEPENDS viewer/*.js viewer/*.css viewer/*.html viewer/*.cmake)
add_custom_command(OUTPUT viewer_files.c DEPENDS ${VIEWER_FILES} COMMAND ${CMAKE_COMMAND}
                   -DOUTPUT=viewer_files.c -P ${PROJECT_SOURCE_DIR}/viewer/embed.cmake)
add_library(downwind_core STATIC ${CORE_SOURCES} viewer_files.c)
target_include_directories(downwind_core PUBLIC src)
target_link_libraries(downwind_core PUBLIC libraries Threads::Threads ${CMAKE_DL_LIBS} m)

add_executable(downwind src/cli/main.c)
target_link_libraries(downwind PRIVATE downwind_core)
if(SKBUILD)
  # A wheel has the program itself as its script, so that no Python starts in front of it.
  install(TARGETS downwind DESTINATION "${SKBUILD_SCRIPTS_DIR}" COMPONENT program)
else()
  install(TARGETS downwind COMPONENT program)
  include(cmake/manual.cmake)
endif()

if(DOWNWIND_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(DOWNWIND_TESTS OR DOWNWIND_FUZZ)
  add_subdirectory(fuzz)
endif()
