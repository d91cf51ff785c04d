pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Each file in unit/ is a cmocka program.
file(GLOB UNIT_TESTS CONFIGURE_DEPENDS unit/*.c)
foreach(source ${UNIT_TESTS})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE downwind_core PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

# Each file in drivers/ exposes one layer to the Python tests.
file(GLOB DRIVERS CONFIGURE_DEPENDS drivers/*.c)
foreach(source ${DRIVERS})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE downwind_core)
endforeach()
