#include "models/gpu/encryption/lite/cipher_cost.h"

#include "models/gpu/gpu_parameters.h"

namespace laegis {
namespace {

const Param<Cycles> aes_latency{
    lite_model,
    "gpu.memory_encryption.aes_latency",
    "340cycles",
    {"0cycles", "1000000cycles"},
    "One thread's time for one AES block, with its tables in the cache."};
const Param<Count> aes_operations{
    lite_model,
    "gpu.memory_encryption.aes_operations",
    "480",
    {"0", "100000"},
    "What one AES block takes of its SM's operations: 48 for each round of table look-ups."};
const Param<bool> masked{lite_model, "gpu.memory_encryption.masked_shuffle", true,
                         "If false, a warp with idle lanes waits a second round trip for them."};
const Param<bool> delayed{
    lite_model, "gpu.memory_encryption.delayed_shuffle", true,
    "If false, a block deciphers each load before it issues its next access."};

constexpr Bytes warp_bytes = 128_B;
/// Three shuffles gather a block and one hands it back, and each of four lanes runs them all.
constexpr Count shuffle_operations = 16;

bool shuffles(const Access& access) { return access.indices == nullptr && !access.padded; }

Count count(std::span<const Extent> extents, Bytes unit) {
  Count total = 0;
  for (const Extent& extent : extents) {
    total += divide_up(GpuAddr{extent.address}.offset_in(unit) + extent.size, unit);
  }
  return total;
}

} // namespace

CipherCost::CipherCost(const Config& config)
    : latency_(config[aes_latency] / config[gpu_clock]), aes_operations_(config[aes_operations]),
      masked_(config[masked]), delayed_(config[delayed]) {}

Count CipherCost::charge(MemoryAccess& request, const CipherBlocks& blocks) const {
  const Access& access = request.access;
  const Count moved = count(blocks.all(), xts_block);
  const Count tweaks = count(blocks.all(), line_size);
  const Count read_first = access.type == AccessType::atomic  ? moved
                           : access.type == AccessType::write ? blocks.partial().size()
                                                              : 0;
  const Count calls = moved + tweaks + read_first;
  request.operations =
      calls * aes_operations_ + (shuffles(access) ? moved * shuffle_operations : 0);
  request.holds_up = !delayed_ && shuffles(access) && access.type == AccessType::read;
  return calls;
}

bool CipherCost::waits_for_idle_lanes(const Access& access) const {
  return !masked_ && shuffles(access) && access.row_size % warp_bytes != 0_B;
}

} // namespace laegis
