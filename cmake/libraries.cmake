# Defines the target `libraries`, and says what to install if one is missing.
#
# With DOWNWIND_BUNDLE they are linked into the program, and their licences are installed with it.
# AUTO does that for each library whose archive and licence are on this system. ON insists.
set(DOWNWIND_BUNDLE OFF CACHE STRING "Link the libraries statically: OFF, AUTO or ON")

#   pkg-config | archive | Debian | Fedora | Homebrew
set(library_rows
    "yaml-0.1|yaml|libyaml-dev|libyaml-devel|libyaml"
    "yajl|yajl_s|libyajl-dev|yajl-devel|yajl"
    "libpcre2-8|pcre2-8|libpcre2-dev|pcre2-devel|pcre2"
    "libxxhash|xxhash|libxxhash-dev|xxhash-devel|xxhash"
    "libmd|md|libmd-dev|libmd-devel|libmd"
    "zlib|z|zlib1g-dev|zlib-devel|zlib")

if(SKBUILD)
  set(licence_folder "${SKBUILD_METADATA_DIR}/licenses")
else()
  set(licence_folder share/doc/downwind/licenses)
endif()

# Sets `bundled` to the archive, or to nothing if the library must be linked dynamically.
function(bundle module archive debian name)
  find_library(${name}_ARCHIVE lib${archive}.a HINTS ${${name}_LIBDIR} ${${name}_LIBRARY_DIRS})
  file(GLOB licences "${${name}_PREFIX}/share/doc/${debian}/copyright"
       "${${name}_PREFIX}/share/licenses/${name}/*" "${${name}_PREFIX}/COPYING"
       "${${name}_PREFIX}/[Ll][Ii][Cc][Ee][Nn][CScs][Ee]*")
  if(${name}_ARCHIVE AND licences)
    install(FILES ${licences} DESTINATION "${licence_folder}/${name}" COMPONENT program)
    set(bundled "${${name}_ARCHIVE}" PARENT_SCOPE)
  elseif(DOWNWIND_BUNDLE STREQUAL AUTO)
    message(WARNING "This system lacks lib${archive}.a or its licence, so the program will need "
                    "${module} wherever it runs.")
  else()
    message(FATAL_ERROR "DOWNWIND_BUNDLE needs lib${archive}.a and its licence, as in Debian's "
                        "${debian} or Homebrew's ${name}.")
  endif()
endfunction()

function(add_libraries)
  if(NOT PKG_CONFIG_FOUND)
    set(missing " pkg-config")
    set(for_debian " pkg-config")
    set(for_fedora " pkgconf-pkg-config")
    set(for_homebrew " pkgconf")
  endif()

  add_library(libraries INTERFACE)
  foreach(row IN LISTS library_rows)
    string(REPLACE "|" ";" row "${row}")
    list(POP_FRONT row module archive debian fedora name)
    if(PKG_CONFIG_FOUND)
      pkg_check_modules(${name} QUIET ${module})
    endif()
    if(NOT ${name}_FOUND)
      string(APPEND missing " ${module}")
      string(APPEND for_debian " ${debian}")
      string(APPEND for_fedora " ${fedora}")
      string(APPEND for_homebrew " ${name}")
      continue()
    endif()

    set(bundled "")
    if(DOWNWIND_BUNDLE)
      bundle(${module} ${archive} ${debian} ${name})
    endif()
    if(bundled)
      target_link_libraries(libraries INTERFACE "${bundled}")
    else()
      target_link_libraries(libraries INTERFACE ${${name}_LINK_LIBRARIES})
    endif()
    # yajl's flags name the folder of its headers, which include each other from the one above.
    target_include_directories(libraries SYSTEM INTERFACE ${${name}_INCLUDE_DIRS}
                               "${${name}_PREFIX}/include")
  endforeach()

  if(missing)
    message(FATAL_ERROR "downwind needs these, which were not found:${missing}\n"
                        "  Debian, Ubuntu: sudo apt-get install${for_debian}\n"
                        "  Fedora:         sudo dnf install${for_fedora}\n"
                        "  Homebrew:       brew install${for_homebrew}\n")
  endif()
endfunction()

find_package(PkgConfig QUIET)
add_libraries()
