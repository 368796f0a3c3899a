file(GLOB schemas CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} sinew/v1/*.proto)
list(TRANSFORM schemas REPLACE "\\.proto$" ".pb.cc" OUTPUT_VARIABLE generated_sources)
list(TRANSFORM schemas REPLACE "\\.proto$" ".pb.h" OUTPUT_VARIABLE generated_headers)
add_custom_command(
  OUTPUT ${generated_sources} ${generated_headers}
  COMMAND protobuf::protoc --cpp_out=${CMAKE_CURRENT_BINARY_DIR} ${schemas}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${schemas})

add_library(sinew_messages STATIC ${generated_sources} ${generated_headers})
target_include_directories(sinew_messages SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(sinew_messages PUBLIC protobuf::libprotobuf)
target_compile_options(sinew_messages PRIVATE -w)

sinew_module(proto sinew_core sinew_platform sinew_messages Boost::headers)
