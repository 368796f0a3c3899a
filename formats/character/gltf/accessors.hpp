#pragma once

#include <map>

#include "formats/character/gltf/document.hpp"

namespace sinew::formats {

// glTF's numbers for the types of components.
inline constexpr int kGltfByte = 5120, kGltfUnsignedByte = 5121, kGltfShort = 5122,
                     kGltfUnsignedShort = 5123, kGltfUnsignedInt = 5125, kGltfFloat = 5126;

// Rows of numbers.
struct GltfArray {
  std::size_t width = 1;
  // Floats hold whole numbers exactly up to the limit on vertices.
  std::vector<float> values;
  bool finite = true;

  std::size_t size() const { return values.size() / width; }
  const float* operator[](std::size_t row) const { return &values[row * width]; }
};

// Reads accessors of any component type, sparse or normalised, each once. Throws FileError.
class AccessorReader {
 public:
  explicit AccessorReader(const GltfDocument& document);

  // The accessor whose index `reference` holds, which must have rows of that width.
  const GltfArray& read(const JsonField& reference, std::size_t width);
  // For looks alone: the rows may be wider, and what is not a number is 0.
  const GltfArray& read_loosely(const JsonField& reference, std::size_t least_width);

  // If Draco has packed the primitive, its accessors can be read only after this.
  void unpack(const JsonField& primitive);

  // Counts numbers made from the file, so that a small one cannot ask for endless work.
  void spend(const JsonField& place, std::size_t numbers);

 private:
  GltfArray decode(const JsonField& accessor);

  const GltfDocument& document_;
  std::map<std::size_t, GltfArray> arrays_;
  std::size_t numbers_left_;
};

}  // namespace sinew::formats
