# Inlines the page's style sheet and script modules into page.html, and sets track_page_source to a
# source file that returns the result as a string. The modules become one, so they are listed in
# dependency order, and their top-level names must be unique.
function(bundle_track_page output)
  set(directory ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  set(modules dom.js report.js labels.js camera.js gestures.js player.js site_editor.js
    captions.js scene.js track_list.js counts.js main.js)
  foreach(name IN LISTS modules ITEMS page.css page.html)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${directory}/${name})
  endforeach()
  set(script "")
  foreach(name IN LISTS modules)
    file(READ ${directory}/${name} module)
    string(REGEX REPLACE "\nimport [^;]*;" "" module "${module}")
    string(APPEND script "${module}")
  endforeach()
  file(READ ${directory}/page.css style)
  file(READ ${directory}/page.html page)
  string(REPLACE "/* page.css */" "${style}" page "${page}")
  string(REPLACE "/* main.js */" "${script}" page "${page}")
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
namespace anyview::cli {
const char* GetTrackPageTemplate() { return R"page(@page@)page"; }
}
]])
endfunction()

set(track_page_source ${CMAKE_CURRENT_BINARY_DIR}/track_page.cc)
bundle_track_page(${track_page_source})
set_source_files_properties(${track_page_source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
