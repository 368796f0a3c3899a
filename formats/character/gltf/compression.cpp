#include "formats/character/gltf/compression.hpp"

#include <draco/compression/decode.h>
#include <meshoptimizer.h>

#include <cmath>

#include "formats/character/model.hpp"

namespace sinew::formats {
namespace {

// The library asserts what is checked here.
void undo_meshopt_filter(const JsonField& field, std::string& bytes, std::size_t stride) {
  const std::string filter = field.text();
  const std::size_t count = bytes.size() / stride;
  if (filter == "OCTAHEDRAL" && (stride == 4 || stride == 8)) {
    meshopt_decodeFilterOct(bytes.data(), count, stride);
  } else if (filter == "QUATERNION" && stride == 8) {
    meshopt_decodeFilterQuat(bytes.data(), count, stride);
  } else if (filter == "EXPONENTIAL") {
    meshopt_decodeFilterExp(bytes.data(), count, stride);
  } else if (!filter.empty() && filter != "NONE") {
    field.fail("is not a filter for that stride");
  }
}

GltfArray draco_rows(const draco::PointAttribute& attribute, std::uint32_t count) {
  GltfArray array{attribute.num_components()};
  array.values.resize(count * array.width);
  for (std::uint32_t point = 0; point < count; ++point) {
    attribute.ConvertValue(attribute.mapped_index(draco::PointIndex(point)),
                           &array.values[point * array.width]);
  }
  for (float& value : array.values) {
    array.finite = array.finite && std::isfinite(value);
    if (!std::isfinite(value)) value = 0;
  }
  return array;
}

}  // namespace

std::string unpack_meshopt(const JsonField& extension, std::string_view packed) {
  const std::size_t count = extension["count"].whole();
  const std::size_t stride = extension["byteStride"].index_below(257);
  if (count * stride > std::min(kMostCharacterBytes, 256 * packed.size())) {
    extension.fail("asks for far more data than it holds");
  }
  std::string bytes(count * stride, '\0');
  const auto* data = reinterpret_cast<const unsigned char*>(packed.data());
  const std::string mode = extension["mode"].text();
  const bool index_stride = stride == 2 || stride == 4;
  int error = 1;
  if (mode == "ATTRIBUTES" && stride > 0 && stride % 4 == 0) {
    error = meshopt_decodeVertexBuffer(bytes.data(), count, stride, data, packed.size());
    undo_meshopt_filter(extension["filter"], bytes, stride);
  } else if (mode == "TRIANGLES" && index_stride && count % 3 == 0) {
    error = meshopt_decodeIndexBuffer(bytes.data(), count, stride, data, packed.size());
  } else if (mode == "INDICES" && index_stride) {
    error = meshopt_decodeIndexSequence(bytes.data(), count, stride, data, packed.size());
  }
  if (error != 0) extension.fail("cannot be unpacked");
  return bytes;
}

std::map<std::size_t, GltfArray> unpack_draco(const JsonField& primitive, std::string_view packed) {
  const JsonField extension = primitive["extensions"][kDracoExtension];
  draco::DecoderBuffer buffer;
  buffer.Init(packed.data(), packed.size());
  const auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
  if (!decoded.ok() || decoded.value()->num_points() > kMostVertices)
    extension.fail("cannot be unpacked");
  const draco::Mesh& mesh = *decoded.value();
  std::map<std::size_t, GltfArray> arrays;
  for (const char* name : {"POSITION", "NORMAL", "TEXCOORD_0", "COLOR_0", "JOINTS_0", "WEIGHTS_0",
                           "JOINTS_1", "WEIGHTS_1"}) {
    const JsonField id = extension["attributes"][name];
    if (!id) continue;
    const draco::PointAttribute* attribute = mesh.GetAttributeByUniqueId(id.whole());
    if (attribute == nullptr || attribute->num_components() == 0 ||
        attribute->num_components() > 4) {
      id.fail("is not in the packed mesh");
    }
    arrays[primitive["attributes"][name].whole()] = draco_rows(*attribute, mesh.num_points());
  }
  GltfArray& indices = arrays[primitive["indices"].whole()] = {};
  for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face) {
    for (const draco::PointIndex& corner : mesh.face(face))
      indices.values.push_back(static_cast<float>(corner.value()));
  }
  return arrays;
}

}  // namespace sinew::formats
