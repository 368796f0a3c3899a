#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/math/types.hpp"

namespace sinew::formats {

static_assert(std::endian::native == std::endian::little, "FBX numbers are copied as they lie");

template <class Number>
void append_raw(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

// The bytes must be long enough.
template <class Number>
Number read_raw(std::string_view bytes, std::size_t at = 0) {
  Number number{};
  std::memcpy(&number, bytes.data() + at, sizeof number);
  return number;
}

// A value as a binary FBX file holds it, so that what is not understood is written back unchanged
// and no mesh has to be unpacked.
class FbxValue {
 public:
  FbxValue(char type, std::string bytes) : type_(type), bytes_(std::move(bytes)) {}
  FbxValue(std::int32_t number) : type_('I') { append_raw(bytes_, number); }
  FbxValue(std::int64_t number) : type_('L') { append_raw(bytes_, number); }
  FbxValue(double number) : type_('D') { append_raw(bytes_, number); }
  FbxValue(std::string text) : type_('S'), bytes_(std::move(text)) {}
  FbxValue(const char* text) : type_('S'), bytes_(text) {}
  FbxValue(const std::vector<std::int32_t>& list) : FbxValue('i', list.size(), raw(list)) {}
  FbxValue(const std::vector<std::int64_t>& list) : FbxValue('l', list.size(), raw(list)) {}
  FbxValue(const std::vector<float>& list) : FbxValue('f', list.size(), raw(list)) {}
  FbxValue(const std::vector<double>& list) : FbxValue('d', list.size(), raw(list)) {}
  FbxValue(const Eigen::Affine3d& matrix);
  // An array of `count` elements.
  FbxValue(char type, std::size_t count, std::string_view elements);

  char type() const { return type_; }
  // Text and blobs without their length; arrays with their header.
  const std::string& bytes() const { return bytes_; }

  // These give 0, or the identity, for a value of another kind.
  std::int64_t integer() const;
  double number() const;
  Eigen::Affine3d matrix() const;
  // An array's, unpacked; none for a value of another kind. Both throw std::invalid_argument.
  std::string elements() const;
  std::vector<double> numbers() const;

 private:
  template <class Number>
  static std::string_view raw(const std::vector<Number>& list) {
    return {reinterpret_cast<const char*>(list.data()), list.size() * sizeof(Number)};
  }

  char type_;
  std::string bytes_;
};

// A node of an FBX file's tree.
struct FbxRecord {
  std::string name;
  std::vector<FbxValue> values;
  std::vector<FbxRecord> children;
  // Whether it has braces even with no children, as objects must.
  bool braces = false;

  // The first child of that name, or null.
  const FbxRecord* find(std::string_view child) const;
  // Adds it if need be. These references last until the next child is added.
  FbxRecord& ensure(std::string_view child);
  FbxRecord& add(std::string child, std::vector<FbxValue> child_values = {});
  // An empty text past the end.
  const FbxValue& value(std::size_t index) const;

  // The values of an entry of its Properties70; none if it has no such entry.
  std::span<const FbxValue> property(std::string_view key) const;
  double number_property(std::string_view key, double otherwise) const;
  Vec3 vector_property(std::string_view key, const Vec3& otherwise) const;
  // `form` is the entry's name, type, subtype and flags.
  void set_property(const std::array<const char*, 4>& form, std::vector<FbxValue> content);
  void set_vector_property(const std::array<const char*, 4>& form, const Vec3& vector);
};

}  // namespace sinew::formats
