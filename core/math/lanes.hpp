#pragma once

#include <cstring>

#include "core/math/types.hpp"

// Three-vectors and 3x3 matrices, a vector or a column to a SIMD register.
// Eigen's fixed sizes of three straddle registers, which makes them twice as slow in a hot loop.
namespace sinew::inline core::lanes {

// x, y, z, and a fourth lane that stays 0.
using Vector = float __attribute__((vector_size(16)));

// By columns.
struct Matrix {
  Vector x{}, y{}, z{};
};

inline Vector load(const Vec3& v) {
  return Vector{static_cast<float>(v.x()), static_cast<float>(v.y()), static_cast<float>(v.z()), 0};
}
inline Matrix load(const Mat3& m) {
  return {load(Vec3(m.col(0))), load(Vec3(m.col(1))), load(Vec3(m.col(2)))};
}
inline Vec3 store(Vector v) { return {v[0], v[1], v[2]}; }

template <int Lane>
Vector spread(Vector v) {
  return __builtin_shufflevector(v, v, Lane, Lane, Lane, Lane);
}
inline Vector cycled(Vector v) { return __builtin_shufflevector(v, v, 1, 2, 0, 3); }

inline float dot(Vector a, Vector b) {
  const Vector products = a * b;
  return (products + spread<1>(products) + spread<2>(products))[0];
}
inline Vector cross(Vector a, Vector b) { return cycled(a * cycled(b) - cycled(a) * b); }

inline Matrix operator+(const Matrix& a, const Matrix& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
inline Matrix operator-(const Matrix& a, const Matrix& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
inline Matrix operator*(float factor, const Matrix& m) {
  return {factor * m.x, factor * m.y, factor * m.z};
}
inline Vector operator*(const Matrix& m, Vector v) {
  return m.x * spread<0>(v) + m.y * spread<1>(v) + m.z * spread<2>(v);
}
inline Matrix operator*(const Matrix& a, const Matrix& b) { return {a * b.x, a * b.y, a * b.z}; }
inline void operator+=(Matrix& a, const Matrix& b) { a = a + b; }

inline Matrix diagonal(float value) {
  const Vector all{value, value, value, value};
  return {all * Vector{1, 0, 0, 0}, all * Vector{0, 1, 0, 0}, all * Vector{0, 0, 1, 0}};
}
inline float trace(const Matrix& m) { return m.x[0] + m.y[1] + m.z[2]; }

// a times the transpose of b.
inline Matrix outer(Vector a, Vector b) {
  return {a * spread<0>(b), a * spread<1>(b), a * spread<2>(b)};
}

inline Matrix transposed(const Matrix& m) {
  const Vector low = __builtin_shufflevector(m.x, m.y, 0, 4, 1, 5);
  const Vector high = __builtin_shufflevector(m.x, m.y, 2, 6, 3, 7);
  return {__builtin_shufflevector(low, m.z, 0, 1, 4, 7),
          __builtin_shufflevector(low, m.z, 2, 3, 5, 7),
          __builtin_shufflevector(high, m.z, 0, 1, 6, 7)};
}

// skew(v) * m
inline Matrix cross(Vector v, const Matrix& m) {
  return {cross(v, m.x), cross(v, m.y), cross(v, m.z)};
}

// Of a positive definite matrix, by L D L^T: cofactors would cancel where only one direction is
// firm.
inline Matrix inverse_of_symmetric(const Matrix& s) {
  const float give_x = 1 / s.x[0];
  const Vector x = s.x * give_x;
  const Vector y = s.y - x * s.y[0];
  const float give_y = 1 / y[1];
  const float lean = y[2] * give_y;
  const float give_z = 1 / (s.z[2] - x[2] * s.z[0] - lean * y[2]);
  const Vector second = Vector{0, 1, 0, 0} - Vector{1, 0, 0, 0} * spread<1>(x);
  const Vector third = Vector{0, 0, 1, 0} - Vector{1, 0, 0, 0} * spread<2>(x) - lean * second;
  Matrix inverse = outer(give_y * second, second) + outer(give_z * third, third);
  inverse.x += Vector{1, 0, 0, 0} * give_x;
  return inverse;
}

// The same in double precision, for use within vectorised(). What takes or returns one must be
// inlined, as code with and without AVX passes it differently. Only what holds one is aligned.
using Wide = double __attribute__((vector_size(32)));

struct alignas(32) WideMatrix {
  Wide x{}, y{}, z{};
};

template <class Three>
[[gnu::always_inline]] inline Wide widen(const Eigen::MatrixBase<Three>& v) {
  return Wide{v[0], v[1], v[2], 0};
}
template <class ThreeByThree>
WideMatrix widen(const Eigen::MatrixBase<ThreeByThree>& m, double factor) {
  return {factor * widen(m.col(0)), factor * widen(m.col(1)), factor * widen(m.col(2))};
}
// Lane by lane, as GCC 12 takes __builtin_convertvector through memory.
[[gnu::always_inline]] inline Wide widen(Vector v) { return Wide{v[0], v[1], v[2], v[3]}; }
inline Vector narrow(const Wide& v) {
  return Vector{static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2]),
                static_cast<float>(v[3])};
}

// Of three doubles in a row. They go in the pieces that Eigen reads, which then need not wait.
inline void store(double* place, const Wide& v) {
  const auto first = __builtin_shufflevector(v, v, 0, 1);
  std::memcpy(place, &first, sizeof first);
  place[2] = v[2];
}
inline void add_to(double* place, const Wide& v) {
  store(place, v + Wide{place[0], place[1], place[2], 0});
}

inline double sum(const Wide& v) {
  const auto halves = __builtin_shufflevector(v, v, 0, 1) + __builtin_shufflevector(v, v, 2, 3);
  return halves[0] + halves[1];
}

template <class Three>
[[gnu::always_inline]] inline Wide operator*(const WideMatrix& m, const Three& v) {
  return m.x * v[0] + m.y * v[1] + m.z * v[2];
}

// A joint in the world.
struct WidePlacement {
  WideMatrix rotation;
  Wide position{};
};

}  // namespace sinew::inline core::lanes
