# `cmake --install` and CPack: both programs, the API's schema, and the C++ libraries.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS anyview anyview-server COMPONENT programs)
install(DIRECTORY proto/anyview DESTINATION ${CMAKE_INSTALL_DATADIR}/anyview/proto COMPONENT programs)
install(FILES deploy/anyview-server.service DESTINATION lib/systemd/system COMPONENT programs)
if(LASZIP_LIBRARY)
  # No Debian package has it, so it is installed beside the command.
  file(REAL_PATH ${LASZIP_LIBRARY} laszip)
  cmake_path(GET laszip PARENT_PATH laszip_directory)
  file(GLOB laszip_files ${laszip_directory}/liblaszip.so.*)
  install(FILES ${laszip_files} DESTINATION ${CMAKE_INSTALL_LIBDIR}/anyview COMPONENT programs)
  set_target_properties(anyview PROPERTIES INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR}/anyview)
endif()

set(header_directory ${CMAKE_INSTALL_INCLUDEDIR}/anyview)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/anyview)

# Adds `target`, and those of its transitive dependencies that are in no export set yet, to the
# export set `component`.
function(export_with_dependencies target component)
  get_target_property(export_name ${target} EXPORT_NAME)
  if(export_name)
    return()
  endif()
  string(REGEX REPLACE "^anyview_" "" export_name ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${export_name})
  install(TARGETS ${target} EXPORT anyview-${component} COMPONENT library
    INCLUDES DESTINATION ${header_directory})
  get_target_property(libraries ${target} INTERFACE_LINK_LIBRARIES)
  string(REGEX MATCHALL "anyview_[a-z0-9_]+" dependencies "${libraries}")
  foreach(dependency IN LISTS dependencies)
    export_with_dependencies(${dependency} ${component})
  endforeach()
endfunction()

# `core` comes first, so that it gets the targets that both use.
foreach(component core client)
  export_with_dependencies(anyview_${component} ${component})
  install(EXPORT anyview-${component} NAMESPACE anyview:: FILE anyview-${component}-targets.cmake
    DESTINATION ${package_directory} COMPONENT library)
endforeach()

include(${CMAKE_CURRENT_LIST_DIR}/public-headers.cmake)
foreach(header IN LISTS ANYVIEW_PUBLIC_HEADERS)
  cmake_path(GET header PARENT_PATH directory)
  install(FILES ${header} DESTINATION ${header_directory}/${directory} COMPONENT library)
endforeach()
list(TRANSFORM ANYVIEW_PUBLIC_GENERATED_HEADERS
  PREPEND ${PROJECT_BINARY_DIR}/proto/generated/anyview/v1/ OUTPUT_VARIABLE generated_headers)
install(FILES ${generated_headers} DESTINATION ${header_directory}/anyview/v1 COMPONENT library)

write_basic_package_version_file(anyview-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES deploy/anyview-config.cmake ${PROJECT_BINARY_DIR}/anyview-config-version.cmake
  DESTINATION ${package_directory} COMPONENT library)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The anyview project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Classifies the objects in lidar point clouds")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_NAME anyview)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_RECOMMENDS "ca-certificates, fonts-dejavu-core, fonts-unifont")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libanyview-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "libabsl-dev, libfmt-dev, libgrpc++-dev, libhwy-dev, \
libprotobuf-dev, libssl-dev, pkg-config, protobuf-compiler-grpc")
include(CPack)
