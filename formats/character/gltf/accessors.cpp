#include "formats/character/gltf/accessors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "formats/character/gltf/compression.hpp"

namespace sinew::formats {
namespace {

struct ComponentType {
  std::size_t bytes = 0;
  double (*read)(const char*) = nullptr;
  // What a normalised 1 is stored as.
  double one = 1;
};

template <class Number>
ComponentType component_type_of() {
  const auto read = [](const char* bytes) {
    Number number{};
    std::memcpy(&number, bytes, sizeof number);
    return static_cast<double>(number);
  };
  return {sizeof(Number), read,
          std::is_integral_v<Number> ? std::numeric_limits<Number>::max() : 1.0};
}

ComponentType component_type(const JsonField& field) {
  switch (field.whole()) {
    case kGltfByte:
      return component_type_of<std::int8_t>();
    case kGltfUnsignedByte:
      return component_type_of<std::uint8_t>();
    case kGltfShort:
      return component_type_of<std::int16_t>();
    case kGltfUnsignedShort:
      return component_type_of<std::uint16_t>();
    case kGltfUnsignedInt:
      return component_type_of<std::uint32_t>();
    case kGltfFloat:
      return component_type_of<float>();
    default:
      field.fail("is not a type of component");
  }
}

std::size_t accessor_width(const JsonField& type) {
  static const std::map<std::string, std::size_t> widths{
      {"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
  const auto width = widths.find(type.text());
  if (width == widths.end()) type.fail("must be SCALAR, VEC2, VEC3, VEC4 or MAT4");
  return width->second;
}

// Rows in a buffer view, which `place` gives with an offset.
class StoredRows {
 public:
  StoredRows(const GltfDocument& document, const JsonField& place, const ComponentType& type,
             std::size_t count, std::size_t width)
      : type_(type), bytes_(document.view_bytes(place["bufferView"])) {
    const std::size_t row = width * type.bytes;
    const JsonField view = document.root()["bufferViews"].pick(place["bufferView"]);
    stride_ = std::max(row, view["byteStride"].whole(0));
    const std::size_t offset = place["byteOffset"].whole(0);
    if (offset > bytes_.size() || stride_ > 0xFFFF ||
        (count > 0 && offset + (count - 1) * stride_ + row > bytes_.size())) {
      place.fail("runs past the end of its buffer view");
    }
    bytes_.remove_prefix(offset);
  }

  double at(std::size_t row, std::size_t column) const {
    return type_.read(bytes_.data() + row * stride_ + column * type_.bytes);
  }

 private:
  ComponentType type_;
  std::string_view bytes_;
  std::size_t stride_ = 0;
};

}  // namespace

AccessorReader::AccessorReader(const GltfDocument& document)
    : document_(document), numbers_left_(20'000'000 + 64 * document.binary.size()) {}

void AccessorReader::spend(const JsonField& place, std::size_t numbers) {
  if (numbers > numbers_left_) place.fail("asks for far more data than the file holds");
  numbers_left_ -= numbers;
}

void AccessorReader::unpack(const JsonField& primitive) {
  const JsonField draco = primitive["extensions"][kDracoExtension];
  if (!draco) return;
  for (auto& [index, array] : unpack_draco(primitive, document_.view_bytes(draco["bufferView"]))) {
    spend(primitive, array.values.size() / 8);
    arrays_[index] = std::move(array);
  }
}

GltfArray AccessorReader::decode(const JsonField& accessor) {
  const ComponentType type = component_type(accessor["componentType"]);
  const std::size_t count = accessor["count"].whole();
  const std::size_t width = accessor_width(accessor["type"]);
  std::optional<StoredRows> dense;
  if (accessor["bufferView"]) dense.emplace(document_, accessor, type, count, width);
  spend(accessor, count * width);

  GltfArray array{width, std::vector<float>(count * width)};
  const bool normalised = accessor["normalized"].is_true();
  const auto copy_row = [&](const StoredRows& rows, std::size_t from, std::size_t to) {
    for (std::size_t c = 0; c < width; ++c) {
      const double stored = rows.at(from, c);
      const double value = normalised ? std::max(stored / type.one, -1.0) : stored;
      array.finite = array.finite && std::isfinite(value);
      array.values[to * width + c] = std::isfinite(value) ? static_cast<float>(value) : 0;
    }
  };
  for (std::size_t row = 0; dense && row < count; ++row) copy_row(*dense, row, row);
  if (const JsonField sparse = accessor["sparse"]) {
    const std::size_t changes = sparse["count"].index_below(count + 1);
    const JsonField indices = sparse["indices"];
    const StoredRows places(document_, indices, component_type(indices["componentType"]), changes,
                            1);
    const StoredRows values(document_, sparse["values"], type, changes, width);
    for (std::size_t i = 0; i < changes; ++i) {
      const double row = places.at(i, 0);
      if (!(row >= 0 && row < static_cast<double>(count)))
        indices.fail("name a row that is not there");
      copy_row(values, i, static_cast<std::size_t>(row));
    }
  }
  return array;
}

const GltfArray& AccessorReader::read_loosely(const JsonField& reference, std::size_t least_width) {
  auto array = arrays_.find(reference.whole());
  if (array == arrays_.end()) {
    array =
        arrays_.emplace(reference.whole(), decode(document_.root()["accessors"].pick(reference)))
            .first;
  }
  if (array->second.width < least_width) {
    reference.fail(fmt::format("must have {} numbers in each element", least_width));
  }
  return array->second;
}

const GltfArray& AccessorReader::read(const JsonField& reference, std::size_t width) {
  const GltfArray& array = read_loosely(reference, width);
  if (array.width != width)
    reference.fail(fmt::format("must have {} numbers in each element", width));
  if (!array.finite) reference.fail("holds a value that is not a number");
  return array;
}

}  // namespace sinew::formats
