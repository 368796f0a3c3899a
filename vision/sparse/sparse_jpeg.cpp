#include "vision/sparse/sparse_jpeg.hpp"

#include <algorithm>
#include <cstring>

#include "core/math/types.hpp"

namespace sinew::vision {
namespace {

// The most that one unit of a scan can read, so that only units need a check of the end.
constexpr std::size_t kLongestUnitBytes = 12 * 64 * 4 + 8;
constexpr std::size_t kLongestScanBytes = 1U << 28U;
constexpr std::size_t kSparseShare = 6;

using PixelBlock = Eigen::Matrix<float, 8, 8, Eigen::RowMajor>;

class JpegBits {
 public:
  JpegBits(const std::uint8_t* bytes, std::size_t start) : at(start), bytes_(bytes) {}

  // The next 57 or more, at the top.
  std::uint64_t peek() const {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes_ + at / 8, sizeof word);
    return __builtin_bswap64(word) << (at % 8);
  }

  // Calls `use(place, value)` for each AC coefficient that is not 0. False if the block is damaged.
  template <class Use>
  bool read_ac(const HuffmanTable& table, std::uint64_t bits, Use use) {
    for (unsigned place = 1; place < 64; ++place, bits = peek()) {
      const JpegCode code = table.decode(bits);
      const unsigned size = code.symbol % 16U;
      at += code.length + size;
      if (code.symbol == 0) return code.length != 0;
      place += code.symbol / 16U;
      if (place > 63) return false;
      if (size != 0) use(place, value_of(bits << code.length, size));
    }
    return true;
  }

  // A number of `size` bits that starts with 0 is negative.
  static int value_of(std::uint64_t bits, unsigned size) {
    const auto value = static_cast<int>(bits >> 1U >> (63 - size));
    return bits >> 63U != 0 ? value : value + 1 - (1 << size);
  }

  std::size_t at;

 private:
  const std::uint8_t* bytes_;
};

// For each place in the order of the codes, its index in a block.
constexpr std::array<std::uint8_t, 64> zigzag() {
  std::array<std::uint8_t, 64> order{};
  std::size_t place = 0;
  for (int sum = 0; sum < 15; ++sum) {
    for (int i = std::max(0, sum - 7); i <= std::min(sum, 7); ++i)
      order.at(place++) = sum % 2 == 0 ? 8 * (sum - i) + i : 8 * i + sum - i;
  }
  return order;
}

const PixelBlock& cosines() {
  static const PixelBlock waves = PixelBlock::NullaryExpr([](Eigen::Index wave, Eigen::Index x) {
    return static_cast<float>(wave == 0 ? std::sqrt(0.125)
                                        : std::cos(kPi * wave * (2 * x + 1) / 16) / 2);
  });
  return waves;
}

}  // namespace

// A camera sends the same header with each image.
bool SparseJpeg::take_header(std::span<const std::uint8_t> bytes, int width, int height) {
  if (!header_ ||
      !std::ranges::equal(bytes.first(std::min(bytes.size(), header_->size)), header_bytes_)) {
    header_ = read_jpeg_header(bytes);
    if (header_)
      header_bytes_.assign(bytes.begin(),
                           bytes.begin() + static_cast<std::ptrdiff_t>(header_->size));
  }
  if (!header_ || header_->width != width || header_->height != height) return false;
  for (const std::size_t block : drawn_) {
    for (std::size_t y = 0; y < 8; ++y) std::memset(corner_of(block) + 8 * columns_ * y, 0, 8);
  }
  drawn_.clear();
  const auto blocks = [](int pixels, int in_unit) {
    return (pixels + 8 * in_unit - 1) / (8 * in_unit) * in_unit;
  };
  columns_ = blocks(width, header_->components[0].across);
  rows_ = blocks(height, header_->components[0].down);
  blocks_.resize(columns_ * rows_);
  peaks_.resize(blocks_.size());
  pixels_.resize(64 * blocks_.size());
  return true;
}

bool SparseJpeg::unstuff(std::span<const std::uint8_t> scan) {
  bits_.clear();
  restarts_.clear();
  while (const void* found =
             scan.empty() ? nullptr : std::memchr(scan.data(), 0xFF, scan.size() - 1)) {
    const auto* marker = static_cast<const std::uint8_t*>(found);
    bits_.insert(bits_.end(), scan.data(), marker + (marker[1] == 0 ? 1 : 0));
    if (marker[1] != 0) restarts_.push_back(bits_.size());
    if (marker[1] == 0xD9) {
      bits_.resize(bits_.size() + kLongestUnitBytes);
      return true;
    }
    if (marker[1] != 0 && marker[1] != 0xD0 + (restarts_.size() - 1) % 8) return false;
    scan = scan.subspan(marker + 2 - scan.data());
  }
  return false;
}

bool SparseJpeg::pass_blocks() {
  const JpegHeader& header = *header_;
  const JpegHeader::Component brightness = header.components[0];
  JpegBits bits(bits_.data(), 0);
  bool is_whole = true;
  // Returns the change of its DC, and leaves the rest to `read_ac`.
  const auto read_dc = [&](const JpegHeader::Component& part, std::uint64_t& word) {
    word = bits.peek();
    const JpegCode code = header.tables[part.dc_table].decode(word);
    const unsigned size = code.symbol % 16U;
    is_whole &= code.length != 0 && code.symbol < 12;
    const int change = JpegBits::value_of(word << code.length, size);
    bits.at += code.length + size;
    // An AC code with its value has up to 26 bits.
    word <<= code.length + size;
    return change;
  };
  std::uint64_t word = 0;
  int dc = 0;
  const auto pass_brightness = [&](std::size_t block) {
    dc = static_cast<std::int16_t>(dc + read_dc(brightness, word));
    blocks_[block] = {static_cast<std::uint32_t>(bits.at), dc};
    // A wave adds at most a quarter of its coefficient.
    int eighths = dc * header.steps[0];
    is_whole &= bits.read_ac(
        header.tables[brightness.ac_table], word,
        [&](unsigned place, int value) { eighths += 2 * std::abs(value) * header.steps[place]; });
    peaks_[block] = std::clamp(eighths / 8 + 129, 0, 255);
  };
  auto end = restarts_.begin();
  int units_left = header.restart_interval;
  for (std::size_t row = 0; row < rows_; row += brightness.down) {
    for (std::size_t column = 0; column < columns_; column += brightness.across) {
      if (header.restart_interval != 0 && units_left-- == 0) {
        if (end + 1 == restarts_.end()) return false;
        bits.at = 8 * *end++;
        dc = 0;
        units_left = header.restart_interval - 1;
      }
      for (int i = 0; i < brightness.down; ++i) {
        for (int k = 0; k < brightness.across; ++k)
          pass_brightness((row + i) * columns_ + column + k);
      }
      for (const JpegHeader::Component& part : std::span(header.components).subspan(1)) {
        for (int i = 0; i < part.across * part.down; ++i) {
          read_dc(part, word);
          is_whole &= bits.read_ac(header.tables[part.ac_table], word, [](unsigned, int) {});
        }
      }
      if (!is_whole || bits.at > 8 * *end) return false;
    }
  }
  return true;
}

bool SparseJpeg::scan(std::span<const std::uint8_t> bytes, int width, int height) {
  return bytes.size() < kLongestScanBytes && take_header(bytes, width, height) &&
         unstuff(bytes.subspan(header_->size)) && pass_blocks();
}

void SparseJpeg::draw(std::size_t block) {
  constexpr std::array kZigzag = zigzag();
  PixelBlock waves = PixelBlock::Zero();
  waves(0, 0) = static_cast<float>(blocks_[block].dc * header_->steps[0]);
  JpegBits bits(bits_.data(), blocks_[block].ac_start);
  bits.read_ac(header_->tables[header_->components[0].ac_table], bits.peek(),
               [&](unsigned place, int value) {
                 waves.data()[kZigzag[place]] = static_cast<float>(value * header_->steps[place]);
               });
  const PixelBlock half = cosines().transpose().lazyProduct(waves);
  const PixelBlock levels = (half.lazyProduct(cosines()).array() + 128.5F).max(0).min(255);
  for (int y = 0; y < 8; ++y) {
    std::uint8_t* row = corner_of(block) + 8 * columns_ * y;
    for (int x = 0; x < 8; ++x) row[x] = static_cast<std::uint8_t>(levels(y, x));
  }
  drawn_.push_back(block);
}

bool SparseJpeg::draw_above(int threshold) {
  const auto may_be_bright = [level = static_cast<std::uint8_t>(threshold)](std::uint8_t peak) {
    return peak > level;
  };
  if (kSparseShare * std::ranges::count_if(peaks_, may_be_bright) > peaks_.size()) return false;
  for (std::size_t block = 0; block < peaks_.size(); ++block) {
    if (may_be_bright(peaks_[block])) draw(block);
  }
  return true;
}

}  // namespace sinew::vision
