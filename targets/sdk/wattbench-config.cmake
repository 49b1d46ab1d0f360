# find_package(wattbench), with this folder in CMAKE_PREFIX_PATH.
if(NOT TARGET wattbench::wattbench)
  add_library(wattbench::wattbench INTERFACE IMPORTED)
  set_target_properties(wattbench::wattbench PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_LIST_DIR}")
endif()
