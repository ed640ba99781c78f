find_package(assimp CONFIG REQUIRED)
find_package(liblzf CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

# The units of EPSG codes are compiled in from PROJ's database. Linking PROJ instead would load some
# 40 shared libraries at every start, and need the database at run time.
find_file(PROJ_DATABASE proj.db PATH_SUFFIXES share/proj REQUIRED)
find_program(SQLITE3_PROGRAM sqlite3 REQUIRED)
set(epsg_query ${CMAKE_CURRENT_SOURCE_DIR}/epsg_units.sql)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${epsg_query} ${PROJ_DATABASE})
execute_process(COMMAND ${SQLITE3_PROGRAM} -init /dev/null -batch -bail -readonly ${PROJ_DATABASE}
  INPUT_FILE ${epsg_query} OUTPUT_VARIABLE epsg_tables COMMAND_ERROR_IS_FATAL ANY)
file(CONFIGURE OUTPUT generated/epsg_tables.inc CONTENT "${epsg_tables}")

# Apart from the readers, which the server does not link.
add_library(anyview_cloud_writer cloud_writer.cc)
target_link_libraries(anyview_cloud_writer PUBLIC anyview_cloud anyview_files)

add_library(anyview_cloud_file
  gzip.cc read_options.cc shape_file.cc formats/assimp_meshes.cc formats/bin.cc
  formats/columns.cc formats/delimited.cc formats/epsg_units.cc formats/gltf_quantization.cc
  formats/las.cc formats/las_crs.cc formats/laz.cc formats/npy.cc formats/number_rows.cc
  formats/obj.cc formats/off.cc formats/pcd.cc formats/ply.cc formats/ply_header.cc
  formats/table_layout.cc formats/table_sample.cc formats/wkt_units.cc)
target_include_directories(anyview_cloud_file SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(anyview_cloud_file
  PUBLIC anyview_cloud_writer anyview_text
  PRIVATE assimp::assimp liblzf::liblzf nlohmann_json::nlohmann_json ZLIB::ZLIB)

find_path(LASZIP_INCLUDE_DIR laszip/laszip_api.h)
find_library(LASZIP_LIBRARY laszip)
if(LASZIP_INCLUDE_DIR AND LASZIP_LIBRARY)
  set_source_files_properties(formats/laz.cc PROPERTIES
    COMPILE_DEFINITIONS ANYVIEW_HAS_LASZIP COMPILE_OPTIONS "-isystem${LASZIP_INCLUDE_DIR}")
  target_link_libraries(anyview_cloud_file PRIVATE ${LASZIP_LIBRARY})
else()
  message(STATUS "laszip was not found: LAZ files will be rejected")
endif()
