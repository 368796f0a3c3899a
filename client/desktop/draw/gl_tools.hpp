#pragma once

#include <epoxy/gl.h>

#include <initializer_list>
#include <vector>

namespace sinew::client {

template <class T>
GLuint fill_new_buffer(GLenum role, const std::vector<T>& values) {
  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  glBindBuffer(role, buffer);
  glBufferData(role, values.size() * sizeof(T), values.data(), GL_STATIC_DRAW);
  return buffer;
}

// The bound buffer's elements are of type T, which is these numbers of floats in a row.
template <class T>
void describe_attributes(GLuint location, std::initializer_list<int> sizes, GLuint divisor) {
  std::size_t offset = 0;
  for (const int floats : sizes) {
    glEnableVertexAttribArray(location);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes the offset as a pointer.
    const auto* start = reinterpret_cast<const void*>(offset);
    glVertexAttribPointer(location, floats, GL_FLOAT, GL_FALSE, sizeof(T), start);
    glVertexAttribDivisor(location++, divisor);
    offset += floats * sizeof(float);
  }
}

}  // namespace sinew::client
