#pragma once

#include "models/abi/iv_entry.h"

#include <algorithm>
#include <string_view>
#include <variant>
#include <vector>

/// On the wire a command is its opcode and then its fields, each a little-endian 64-bit word.
/// The opcode is its place in `Command`, counted from 1.
namespace laegis::cmd {

struct Info {
  std::string_view name;
  std::string_view fields;
  std::string_view help;
};

/// The multiples of `unit` in `address` cut a copy into messages. Its other addresses may be any.
struct Copy {
  HostAddr host;
  GpuAddr gpu;
  VirtAddr address;
  Bytes size;

  constexpr Count messages(Bytes unit = page_size) const {
    return divide_up(address.offset_in(unit) + size, unit);
  }
  constexpr Copy message(Count index, Bytes unit = page_size) const {
    const Bytes offset = index == 0 ? 0_B : unit * index - address.offset_in(unit);
    return {host + offset, gpu + offset, address + offset,
            std::min(size - offset, unit - (address + offset).offset_in(unit))};
  }
};
struct CopyToGpu : Copy {
  static constexpr Info info{"COPY_TO_GPU", "host, gpu, address, size",
                             "Copies bytes as they are. `address` is their virtual address."};
};
struct CopyToHost : Copy {
  static constexpr Info info{
      "COPY_TO_HOST", "host, gpu, address, size",
      "The same, from HBM to the host, or to a peer's HBM from host address 2^47 up."};
};

/// In an `iv` field: use the channel's counter and not the IV Bank.
inline constexpr std::uint64_t channel_counter = ~std::uint64_t{0};

struct SealedCopy : Copy {
  HostAddr trailers;
  std::uint64_t iv;
};
struct Decrypt : SealedCopy {
  static constexpr Info info{"DECRYPT", "host, gpu, address, size, trailers, iv",
                             "Fetches sealed messages and a 16-byte trailer for each, and writes "
                             "those that verify. `iv` is "
                             "an IV Bank ID, or all ones for the channel's counter."};
};
struct Encrypt : SealedCopy {
  static constexpr Info info{
      "ENCRYPT", "host, gpu, address, size, trailers, iv",
      "Seals bytes of HBM, and writes the messages and their trailers to the host."};
};

struct Zero {
  GpuAddr gpu;
  Count pages;
  static constexpr Info info{"ZERO", "gpu, pages", "Fills pages of HBM with zeros."};
};
struct WriteEntries {
  GpuAddr gpu;
  Count count;
  std::uint64_t first;
  std::uint64_t step;
  static constexpr Info info{
      "WRITE_ENTRIES", "gpu, count, first, step",
      "Writes up to 512 page-table words to HBM: `first`, `first + step`, and so on."};
};
struct InvalidateTlb {
  VirtAddr address;
  Bytes size;
  static constexpr Info info{"INVALIDATE_TLB", "address, size",
                             "Drops the cached translations of a range."};
};
struct Replay {
  static constexpr Info info{"REPLAY", "", "Makes every stalled access try again."};
};
struct Cancel {
  VirtAddr address;
  static constexpr Info info{"CANCEL", "address",
                             "Cancels the accesses that are stalled on a page, and their kernel."};
};
struct AdvanceIv {
  Count id;
  static constexpr Info info{
      "ADVANCE_IV", "id",
      "Adds 512 to an IV Bank entry's RV and clears CTR, or sets O and R if RV has no room."};
};
struct RotateChannelKeys {
  static constexpr Info info{
      "ROTATE_CHANNEL_KEYS", "",
      "Moves this channel's two page keys to their next generation, and restarts its counters."};
};
struct RotateBankKeys {
  static constexpr Info info{
      "ROTATE_BANK_KEYS", "",
      "Moves the IV Bank's keys to their next generation, and empties the IV cache and the bank."};
};
struct Acquire {
  Count channel;
  Count push;
  static constexpr Info info{
      "ACQUIRE", "channel, push",
      "Waits until another channel has completed a push. Bits 15:8 of `channel`, if not 0, are 1 "
      "more than the number of the peer that has it."};
};
struct Launch {
  Count kernel;
  static constexpr Info info{"LAUNCH", "kernel",
                             "Runs the kernel that the runtime gave this handle, to its end."};
};

struct SkipIvs {
  Count count;
  static constexpr Info info{
      "SKIP_IVS", "count",
      "Adds to this channel's counter of messages to the GPU, as copies of nothing would."};
};

/// In a `tweak` field: the chunk is not enciphered.
inline constexpr std::uint64_t in_clear = ~std::uint64_t{0};

struct SetTweak {
  GpuAddr gpu;
  std::uint64_t tweak;
  static constexpr Info info{"SET_TWEAK", "gpu, tweak",
                             "Says under which address a 2 MiB chunk is enciphered in the CPU's "
                             "domain, or with all ones that it is in clear."};
};

using Command = std::variant<CopyToGpu, CopyToHost, Decrypt, Encrypt, Zero, WriteEntries,
                             InvalidateTlb, Replay, Cancel, AdvanceIv, RotateChannelKeys,
                             RotateBankKeys, Acquire, Launch, SkipIvs, SetTweak>;

Info info_of(const Command& command);

/// The operands of a command that moves bytes across the link, or null.
const Copy* copy_in(const Command& command);
/// One command of each kind, in the order of their opcodes.
std::vector<Command> all_commands();
inline std::vector<Command> catalogue() { return all_commands(); } // its name in 0.1

void encode(const Command& command, std::vector<std::byte>& push);
/// Throws a RunError for an unknown opcode or a push that ends inside a command.
std::vector<Command> decode(ByteView push);

/// The fields of a command that a `gpu.extension` adds: 64-bit words, or none, beside an `info`
/// and an `opcode` of the extension's own.
template <class Fields>
concept CustomFields = std::same_as<decltype(Fields::opcode), const std::uint32_t> &&
                       std::same_as<decltype(Fields::info), const Info> &&
                       (std::is_empty_v<Fields> || (Plain<Fields> && sizeof(Fields) % 8 == 0));

/// Such a command, of any kind. Its first word has bit 63 set, its number of fields in bits 47:32,
/// and its opcode below.
struct Custom {
  std::uint32_t opcode = 0;
  std::vector<std::uint64_t> words;

  Custom() = default;

  template <CustomFields Fields>
  explicit Custom(const Fields& fields) : opcode(Fields::opcode), words(sizeof fields / 8) {
    if constexpr (!std::is_empty_v<Fields>) {
      std::ranges::copy(bytes_of(fields), std::as_writable_bytes(std::span{words}).begin());
    }
  }
};

void encode(const Custom& command, std::vector<std::byte>& push);

using AnyCommand = std::variant<Command, Custom>;

/// As `decode`, for a push that may have both kinds.
std::vector<AnyCommand> decode_any(ByteView push);

} // namespace laegis::cmd
