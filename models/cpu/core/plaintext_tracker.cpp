#include "models/cpu/core/plaintext_tracker.h"

#include <algorithm>
#include <cstring>

namespace laegis {
namespace {

constexpr Bytes kept_limit = block_size;
/// Long enough that ciphertext does not match by chance.
constexpr std::size_t sample_size = 32;

/// The first stretch that starts with a change of byte: zeros and fills say nothing.
ByteView distinctive_sample(ByteView buffer) {
  const ByteView rest{std::ranges::adjacent_find(buffer, std::ranges::not_equal_to{}),
                      buffer.end()};
  return rest.first(rest.size() < sample_size ? 0 : sample_size);
}

} // namespace

void PlaintextTracker::remember(ByteView buffer) {
  while (kept_ > kept_limit) {
    kept_ = kept_ - size_of(reads_.front().bytes);
    reads_.pop_front();
  }
  reads_.push_back({std::bit_cast<std::uintptr_t>(buffer.data()), {buffer.begin(), buffer.end()}});
  kept_ += size_of(buffer);
}

bool PlaintextTracker::contains(ByteView buffer) const {
  const ByteView sample = reads_.empty() ? ByteView{} : distinctive_sample(buffer);
  return std::ranges::any_of(reads_, [&](const Read& read) {
    return read.still_in(buffer) ||
           (!sample.empty() &&
            memmem(read.bytes.data(), read.bytes.size(), sample.data(), sample.size()) != nullptr);
  });
}

bool PlaintextTracker::Read::still_in(ByteView buffer) const {
  const auto start = std::bit_cast<std::uintptr_t>(buffer.data());
  const std::uintptr_t first = std::max(start, address);
  const std::uintptr_t end = std::min(start + buffer.size(), address + bytes.size());
  return end >= first + std::min(sample_size, buffer.size()) && end > first &&
         std::memcmp(&buffer[first - start], &bytes[first - address], end - first) == 0;
}

} // namespace laegis
