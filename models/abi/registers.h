#pragma once

#include "models/base/util/bytes.h"

#include <string_view>

namespace laegis {

/// A 64-bit register of the GPU. The driver, the models and the reference all use this map.
struct Register {
  enum class Access : std::uint8_t { read, write, read_write };

  std::string_view name;
  std::uint64_t offset;
  Access access;
  std::string_view help;
};

namespace reg {

using enum Register::Access;

/// Each unit answers in a window of its own.
inline constexpr Bytes window = 4_KiB;
inline constexpr std::uint64_t gsp_base = 0x0000;
inline constexpr std::uint64_t gmmu_base = 0x1000;
inline constexpr std::uint64_t fault_base = 0x2000;
inline constexpr std::uint64_t iv_base = 0x3000;
inline constexpr std::uint64_t channel_base = 0x4000;
inline constexpr std::uint64_t paging_base = 0x5000;
inline constexpr std::uint64_t attestation_base = 0x6000;
/// This window is for a `gpu.extension`.
inline constexpr std::uint64_t extension_base = 0x8000;
inline constexpr Bytes channel_stride = 32_B;
/// All the windows of one GPU, or of one tenant's part of it.
inline constexpr Bytes function_size = 64_KiB;

inline constexpr Register confidential{
    "CONFIDENTIAL", gsp_base, read,
    "1 if pushes, semaphores and fault entries are sealed, else 0."};
inline constexpr Register memory_size{"MEMORY_SIZE", gsp_base + 0x08, read,
                                      "Bytes of HBM, less what its encryption reserves."};
inline constexpr Register copy_engines{
    "COPY_ENGINES", gsp_base + 0x10, read,
    "The number of copy engines, N. Channel i < N feeds engine i; channel N has none, and is "
    "meant for launches."};

inline constexpr Register stream_channels{
    "STREAM_CHANNELS", gsp_base + 0x18, read,
    "S. Channels N + 1 and N + 2 have engines of their own, meant for the application's uploads "
    "and "
    "downloads. The S channels after them have none, and are meant for its other streams."};

inline constexpr Register peer_link{
    "PEER_LINK", gsp_base + 0x20, read,
    "0 if the GPU has no link to its peers, 1 if that carries plaintext, and 2 if it is sealed. "
    "With "
    "a link, channel N + 3 + S has an engine meant for copies to peers."};

inline constexpr Register page_directory{
    "PAGE_DIRECTORY", gmmu_base, read_write,
    "The HBM address of the root page directory. A write empties the TLBs."};

inline constexpr Register fault_ring{"FAULT_RING", fault_base, read_write,
                                     "The host address of the fault ring, in shared memory."};
inline constexpr Register fault_ring_size{"FAULT_RING_SIZE", fault_base + 0x08, read,
                                          "Slots in the fault ring. It is full at PUT = GET - 1."};
inline constexpr Register fault_put{
    "FAULT_PUT", fault_base + 0x10, read,
    "Bits 19:0: the slot after the last that the driver may read. Bit 30: the GSP relays faults, "
    "and FAULT_FLUSH exists. Bit 31: overflow; faults are dropped while it is set."};
inline constexpr Register fault_get{
    "FAULT_GET", fault_base + 0x18, read_write,
    "Bits 19:0: the next slot that the driver reads. Writing 1 to bit 31 clears overflow."};
inline constexpr Register fault_arm{
    "FAULT_ARM", fault_base + 0x20, write,
    "Write 1 for one interrupt on vector 0, as soon as the ring is not empty."};
inline constexpr Register fault_flush{
    "FAULT_FLUSH", fault_base + 0x28, write,
    "Write 1 to have the GSP discard the faults that it has not relayed. It answers with an "
    "interrupt on vector 0, and a REPLAY must follow."};
inline constexpr BitField fault_index{19, 0};
inline constexpr BitField fault_relayed{30, 30};
inline constexpr BitField fault_overflow{31, 31};

inline constexpr Register iv_bank_size{
    "IV_BANK_SIZE", iv_base, read,
    "Bytes at the start of HBM that hold the IV Bank. The driver leaves them alone."};
inline constexpr Register iv_headroom{
    "IV_HEADROOM", iv_base + 0x08, read,
    "0, or the number of RVs that an ID has under one key: its first RV is then 2^77 - 512 x "
    "this."};

inline constexpr Register channel_ring{
    "CHANNEL_RING", channel_base, read_write,
    "Per channel. The host address of its ring of pushes, in shared memory."};
inline constexpr Register channel_put{
    "CHANNEL_PUT", channel_base + 0x08, read_write,
    "Per channel. The doorbell: the number of the last push submitted. Pushes count from 1."};
inline constexpr Register channel_get{"CHANNEL_GET", channel_base + 0x10, read,
                                      "Per channel. The number of the last push completed."};

inline constexpr Register channel_slots{
    "CHANNEL_SLOTS", channel_base + 0x18, read_write,
    "Per channel. The slots that its ring is divided into: a power of two from 32, as at reset, to "
    "1024. Write it before the first push."};

inline constexpr Register paging_unit{
    "PAGING_UNIT", paging_base, read_write,
    "The most bytes in a message of `DECRYPT` and `ENCRYPT` on channels 0 to N - 1: a power of two "
    "from 4 KiB, as at reset, to 2 MiB. Write it while they are idle."};

constexpr Register of_channel(Register first, unsigned channel) {
  first.offset += (channel_stride * channel).value;
  return first;
}

inline constexpr std::array all{confidential, memory_size,    copy_engines, stream_channels,
                                peer_link,    page_directory, fault_ring,   fault_ring_size,
                                fault_put,    fault_get,      fault_arm,    fault_flush,
                                iv_bank_size, iv_headroom,    channel_ring, channel_put,
                                channel_get,  channel_slots,  paging_unit};

} // namespace reg

/// A device interrupts by writing a 32-bit vector here.
inline constexpr HostAddr interrupt_address{std::uint64_t{1} << 46};
inline constexpr unsigned fault_vector = 0;
constexpr unsigned channel_vector(unsigned channel) { return 1 + channel; }

/// An interrupt that a `gpu.extension` adds.
struct InterruptLine {
  static constexpr unsigned first_vector = 128;

  std::string_view name;
  unsigned vector;
  std::string_view help;
};

} // namespace laegis
