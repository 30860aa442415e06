#include "firmware/uvm/core/control_cipher.h"

namespace laegis::uvm {
namespace {

const Param<bool> charged{
    driver_model, "driver.charge_control_cipher", false,
    "Whether pushes, semaphores and fault entries pay the CPU cipher's cost, or "
    "driver.batch_preparation covers it."};

} // namespace

ControlCipher::ControlCipher(Machine machine)
    : machine_(machine), confidential_(machine.hal.read(reg::confidential) != 0),
      cost_mode_(machine.context.config[charged] ? CipherCostMode::per_message
                                                 : CipherCostMode::free) {}

Tag ControlCipher::seal(KeyId key, Count number, ByteView aad, ByteSpan bytes) {
  if (!confidential_) {
    return {};
  }
  ControlMessage message{key, nonce(key, number), aad, bytes, cost_mode_};
  const ScopedActivity activity{machine_, Activity::cpu_crypto};
  machine_.hal.seal(message);
  return message.tag;
}

void ControlCipher::open(KeyId key, Count number, ByteView aad, ByteSpan bytes, const Tag& tag) {
  if (confidential_) {
    ControlMessage message{key, nonce(key, number), aad, bytes, cost_mode_, tag};
    const ScopedActivity activity{machine_, Activity::cpu_crypto};
    machine_.hal.open(message);
  }
}

Nonce ControlCipher::nonce(KeyId key, Count number) {
  std::optional<Nonce>& mask = masks_[key.id_without_generation() | key.generation << 48];
  if (!mask) {
    mask = derive_key(machine_.hal.session_secret(), key).mask;
  }
  return counter_nonce(*mask, key.channel, number);
}

} // namespace laegis::uvm
