#include "formats/fbx/record.hpp"

#include <zlib.h>

#include <algorithm>
#include <stdexcept>

namespace sinew::formats {
namespace {

// Its count, whether it is deflated, and its size.
constexpr std::size_t kFbxArrayHeader = 12;
constexpr std::size_t kLeastDeflatedBytes = 256;
// A property's name, type, subtype and flags.
constexpr std::size_t kPropertyForm = 4;

const Bytef* zlib_bytes(std::string_view bytes) {
  return reinterpret_cast<const Bytef*>(bytes.data());
}

template <class Number>
std::vector<double> as_doubles(std::string_view elements) {
  std::vector<double> numbers(elements.size() / sizeof(Number));
  for (std::size_t i = 0; i < numbers.size(); ++i)
    numbers[i] = read_raw<Number>(elements, i * sizeof(Number));
  return numbers;
}

}  // namespace

FbxValue::FbxValue(const Eigen::Affine3d& matrix)
    : FbxValue(std::vector<double>(matrix.data(), matrix.data() + 16)) {}

FbxValue::FbxValue(char type, std::size_t count, std::string_view elements) : type_(type) {
  if (elements.size() > INT32_MAX) throw std::invalid_argument("an array is too long for FBX");
  std::string packed;
  if (elements.size() >= kLeastDeflatedBytes) {
    uLongf size = compressBound(elements.size());
    packed.resize(size);
    const int status = compress2(reinterpret_cast<Bytef*>(packed.data()), &size,
                                 zlib_bytes(elements), elements.size(), Z_BEST_SPEED);
    packed.resize(status == Z_OK ? size : 0);
  }
  if (!packed.empty()) elements = packed;
  append_raw(bytes_, static_cast<std::uint32_t>(count));
  append_raw(bytes_, std::uint32_t{packed.empty() ? 0U : 1U});
  append_raw(bytes_, static_cast<std::uint32_t>(elements.size()));
  bytes_ += elements;
}

std::int64_t FbxValue::integer() const {
  if (type_ == 'Y') return read_raw<std::int16_t>(bytes_);
  if (type_ == 'I') return read_raw<std::int32_t>(bytes_);
  return type_ == 'L' ? read_raw<std::int64_t>(bytes_) : 0;
}

double FbxValue::number() const {
  if (type_ == 'F') return read_raw<float>(bytes_);
  return type_ == 'D' ? read_raw<double>(bytes_) : static_cast<double>(integer());
}

Eigen::Affine3d FbxValue::matrix() const {
  Eigen::Affine3d matrix = Eigen::Affine3d::Identity();
  if (type_ == 'd' && read_raw<std::uint32_t>(bytes_) == 16)
    std::ranges::copy(numbers(), matrix.data());
  return matrix;
}

std::string FbxValue::elements() const {
  if (std::string_view("ifld").find(type_) == std::string_view::npos) return {};
  const std::string_view stored = std::string_view(bytes_).substr(kFbxArrayHeader);
  if (read_raw<std::uint32_t>(bytes_, 4) == 0) return std::string(stored);
  uLongf size = uLongf{read_raw<std::uint32_t>(bytes_)} * (type_ == 'i' || type_ == 'f' ? 4 : 8);
  std::string unpacked(size, '\0');
  const int status = uncompress(reinterpret_cast<Bytef*>(unpacked.data()), &size,
                                zlib_bytes(stored), stored.size());
  if (status != Z_OK || size != unpacked.size())
    throw std::invalid_argument("an array cannot be unpacked");
  return unpacked;
}

std::vector<double> FbxValue::numbers() const {
  if (type_ == 'i') return as_doubles<std::int32_t>(elements());
  if (type_ == 'l') return as_doubles<std::int64_t>(elements());
  return type_ == 'f' ? as_doubles<float>(elements()) : as_doubles<double>(elements());
}

const FbxRecord* FbxRecord::find(std::string_view child) const {
  const auto found = std::ranges::find(children, child, &FbxRecord::name);
  return found == children.end() ? nullptr : &*found;
}

FbxRecord& FbxRecord::ensure(std::string_view child) {
  const auto found = std::ranges::find(children, child, &FbxRecord::name);
  return found == children.end() ? add(std::string(child)) : *found;
}

FbxRecord& FbxRecord::add(std::string child, std::vector<FbxValue> child_values) {
  children.push_back({std::move(child), std::move(child_values)});
  return children.back();
}

const FbxValue& FbxRecord::value(std::size_t index) const {
  static const FbxValue none("");
  return index < values.size() ? values[index] : none;
}

std::span<const FbxValue> FbxRecord::property(std::string_view key) const {
  const FbxRecord* table = find("Properties70");
  if (table == nullptr) return {};
  for (const FbxRecord& entry : table->children) {
    if (entry.values.size() > kPropertyForm && entry.values[0].bytes() == key) {
      return std::span(entry.values).subspan(kPropertyForm);
    }
  }
  return {};
}

double FbxRecord::number_property(std::string_view key, double otherwise) const {
  const std::span<const FbxValue> found = property(key);
  return found.empty() ? otherwise : found[0].number();
}

Vec3 FbxRecord::vector_property(std::string_view key, const Vec3& otherwise) const {
  const std::span<const FbxValue> found = property(key);
  if (found.size() < 3) return otherwise;
  return {found[0].number(), found[1].number(), found[2].number()};
}

void FbxRecord::set_property(const std::array<const char*, 4>& form,
                             std::vector<FbxValue> content) {
  content.insert(content.begin(), form.begin(), form.end());
  FbxRecord& table = ensure("Properties70");
  const auto old = std::ranges::find_if(
      table.children, [&](const FbxRecord& entry) { return entry.value(0).bytes() == form[0]; });
  (old == table.children.end() ? table.add("P") : *old).values = std::move(content);
}

void FbxRecord::set_vector_property(const std::array<const char*, 4>& form, const Vec3& vector) {
  set_property(form, {vector.x(), vector.y(), vector.z()});
}

}  // namespace sinew::formats
