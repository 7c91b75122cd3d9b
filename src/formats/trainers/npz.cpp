#include "npz.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>

// The NPY format is version 1.0 of numpy.lib.format, and the ZIP format that of PKWARE's APPNOTE.

namespace tarsus::detail {
namespace {

void put_little(std::string& out, std::size_t value, int bytes) {
  for (int i = 0; i < bytes; ++i, value >>= 8) out.push_back(static_cast<char>(value & 0xFF));
}

std::uint32_t zip_checksum(const std::string& bytes) {
  static constexpr std::array<std::uint32_t, 256> kTable = [] {
    std::array<std::uint32_t, 256> table{};
    for (std::uint32_t i = 0; i < table.size(); ++i) {
      table[i] = i;
      for (int bit = 0; bit < 8; ++bit) table[i] = (table[i] >> 1) ^ ((table[i] & 1) * 0xEDB88320);
    }
    return table;
  }();
  std::uint32_t sum = ~0U;
  for (const char byte : bytes)
    sum = kTable[(sum ^ static_cast<unsigned char>(byte)) & 0xFF] ^ (sum >> 8);
  return ~sum;
}

}  // namespace

void NpzWriter::add(const std::string& name, std::span<const float> values,
                    const std::vector<std::size_t>& shape) {
  std::string data;
  data.reserve(values.size_bytes());
  for (const float value : values) put_little(data, std::bit_cast<std::uint32_t>(value), 4);
  add_array(name, "<f4", shape, data);
}

void NpzWriter::add(const std::string& name, std::span<const std::string> texts) {
  std::size_t width = 1;
  for (const std::string& text : texts) width = std::max(width, text.size());
  std::string data;
  for (const std::string& text : texts) data.append(text).append(width - text.size(), '\0');
  add_array(name, "|S" + std::to_string(width), {texts.size()}, data);
}

void NpzWriter::add_array(const std::string& name, const std::string& type,
                          const std::vector<std::size_t>& shape, const std::string& data) {
  std::string header = "{'descr': '" + type + "', 'fortran_order': False, 'shape': (";
  for (const std::size_t size : shape) header += std::to_string(size) + ",";
  header += ")}";
  std::string array("\x93NUMPY\x01\x00", 8);
  header.append(63 - (array.size() + 2 + header.size()) % 64, ' ').push_back('\n');
  put_little(array, header.size(), 2);
  array.append(header).append(data);

  // What an entry's own header and the directory's have in common: version 2.0, no flags, stored,
  // the first of January 1980, and then the sizes.
  const std::string file_name = name + ".npy";
  std::string common("\x14\0\0\0\0\0\0\0\x21\0", 10);
  put_little(common, zip_checksum(array), 4);
  put_little(common, array.size(), 4);
  put_little(common, array.size(), 4);
  put_little(common, file_name.size(), 2);
  put_little(common, 0, 2);
  directory_.append("PK\1\2\x14\0", 6).append(common).append(10, '\0');
  put_little(directory_, file_.size(), 4);
  directory_ += file_name;
  file_.append("PK\3\4").append(common).append(file_name).append(array);
  ++count_;
}

Result<std::string> NpzWriter::finish() && {
  const std::size_t start = file_.size();
  if (start >= std::numeric_limits<std::uint32_t>::max())
    return failure(ErrorCode::kLimit, "an NPZ file holds at most 4 GB");
  file_.append(directory_).append("PK\5\6").append(4, '\0');
  put_little(file_, count_, 2);
  put_little(file_, count_, 2);
  put_little(file_, directory_.size(), 4);
  put_little(file_, start, 4);
  put_little(file_, 0, 2);
  return std::move(file_);
}

}  // namespace tarsus::detail
