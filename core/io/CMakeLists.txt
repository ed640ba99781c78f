add_library(anyview_files files.cc)
target_link_libraries(anyview_files PUBLIC anyview_base)

add_subdirectory(model)
if(ANYVIEW_PYTHON_ONLY)
  return()
endif()

find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
add_library(anyview_text control_characters.cc csv.cc text.cc)
target_link_libraries(anyview_text PUBLIC anyview_base PRIVATE ${UTF8PROC_LIBRARY})

add_subdirectory(cloud)
add_subdirectory(dataset)
add_subdirectory(recording)
add_subdirectory(sequence)
