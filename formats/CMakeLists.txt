sinew_module(formats sinew_proto)
target_link_libraries(sinew_formats PRIVATE nlohmann_json::nlohmann_json
                      PkgConfig::character_libraries PkgConfig::sound_libraries PkgConfig::text_libraries meshoptimizer::meshoptimizer pugixml yaml-cpp SQLite::SQLite3)
sinew_cold(sinew_formats)

# The marker sets and the human template are data files, built into the program so that it runs from any folder.
file(GLOB marker_sets CONFIGURE_DEPENDS marker_sets/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${marker_sets})
foreach(path IN LISTS marker_sets)
  file(READ ${path} text)
  string(APPEND marker_set_texts "R\"toml(${text})toml\",\n")
endforeach()
file(CONFIGURE OUTPUT generated/marker_set_texts.inc CONTENT "@marker_set_texts@" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS templates/human.toml)
file(READ templates/human.toml text)
file(CONFIGURE OUTPUT generated/human_template_text.inc CONTENT "R\"toml(@text@)toml\"" @ONLY)
target_include_directories(sinew_formats PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
