set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
# -O3 is for the modules with hot loops; elsewhere it only slows the build.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

add_compile_options(-Wall -Wextra -Wshadow -Wpedantic -Wno-missing-field-initializers
                    -fno-math-errno)
# Vectors wider than the baseline's are passed only to code that is inlined.
add_compile_options(-Wno-psabi)
if(SINEW_WERROR)
  add_compile_options(-Werror)
endif()
if(SINEW_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=${SINEW_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  if(SINEW_SANITIZE STREQUAL "address,undefined")
    # These keep each of Eigen's temporaries in memory, which makes it thirty times as slow. The
    # address sanitizer finds most of what they do, and the fuzz targets keep them all.
    add_compile_options(-fno-sanitize=null,alignment,object-size,pointer-overflow
                        -fno-sanitize-address-use-after-scope)
    # Eigen would allocate otherwise than it does in Debian's Ceres, whose copy the linker may pick.
    add_compile_definitions(EIGEN_MALLOC_ALREADY_ALIGNED=1)
  endif()
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  # Protobuf's headers would lay out its classes otherwise than Debian's library does.
  add_compile_options(-U__SANITIZE_THREAD__)
  add_link_options(-fsanitize=${SINEW_SANITIZE})
endif()

find_program(CCACHE ccache)
if(CCACHE)
  # These settings let ccache work with precompiled headers.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      env CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
      ${CCACHE})
endif()
add_link_options(-Wl,--as-needed)
find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()
