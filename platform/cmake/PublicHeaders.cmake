# The headers that are installed. Each is a promise: a change that breaks a plug-in built with
# them raises the interface version in models/base/config/registry.h.
#
# A header that has moved is followed by each path at which a release had it. The build writes a
# forwarding header there.
set(header_table
  # Declaring models and parameters; units, counters and ciphers
  "models/base/stats/breakdown.h                models/base/breakdown.h"
  "models/base/util/bytes.h                     models/base/bytes.h"
  "models/base/config/config.h                  models/base/config.h"
  "models/base/util/errors.h                    models/base/errors.h"
  "models/base/util/flat_map.h                  models/base/flat_map.h"
  "models/base/crypto/gcm.h                     models/base/gcm.h"
  "models/base/crypto/hash.h                    models/base/hash.h"
  "models/base/config/former_value.h"
  "models/base/util/call_site.h"
  "models/base/util/instance.h"
  "models/base/stats/measured_region.h          models/base/measured_region.h"
  "models/base/util/page_mask.h                 models/base/page_mask.h"
  "models/base/config/parameter.h               models/base/parameter.h"
  "models/base/util/random.h                    models/base/random.h"
  "models/base/util/range_allocator.h           models/base/range_allocator.h"
  "models/base/config/registry.h                models/base/registry.h"
  "models/base/config/seam.h                    models/base/seam.h"
  "models/base/stats/stats.h                    models/base/stats.h"
  "models/base/util/units.h                     models/base/units.h"
  "models/base/config/value.h                   models/base/value.h"

  # The HAL, the ABI and the kernel API
  "models/sim/aes_unit.h                        models/abi/aes_unit.h"
  "models/abi/array.h"
  "models/abi/commands.h"
  "models/abi/content.h"
  "models/sim/context.h                         models/abi/context.h"
  "models/abi/fault_entry.h"
  "models/abi/fault_message.h"
  "models/abi/hal.h"
  "models/abi/iv_entry.h"
  "models/abi/kernel.h"
  "models/abi/keys.h"
  "models/abi/page_table.h"
  "models/abi/peers.h"
  "models/sim/probes.h                          models/abi/probes.h"
  "models/abi/push.h"
  "models/abi/registers.h"
  "models/sim/cpu_clock.h"
  "models/sim/warnings.h"

  # The runtime API, and the seams of the workload and the whole driver
  "firmware/runtime/allocator.h"
  "firmware/runtime/driver.h"
  "firmware/runtime/driver_wrapper.h"
  "firmware/runtime/machine.h"
  "firmware/runtime/owned_memory.h"
  "firmware/runtime/runtime.h"
  "firmware/runtime/streams.h"
  "firmware/runtime/verifier.h"
  "firmware/runtime/workload.h"
  "firmware/runtime/wrappers.h"

  # The seams inside the driver, and what their calls pass
  "firmware/uvm/core/copier.h                   firmware/streams/copier.h"
  "firmware/uvm/core/backlog.h                  firmware/transfer/backlog.h"
  "firmware/uvm/core/preencrypt.h               firmware/transfer/preencrypt.h"
  "firmware/uvm/core/transfer.h                 firmware/transfer/transfer.h"
  "firmware/uvm/core/channels.h                 firmware/uvm/channels.h"
  "firmware/uvm/core/control_cipher.h           firmware/uvm/control_cipher.h"
  "firmware/uvm/core/eviction.h                 firmware/uvm/eviction.h"
  "firmware/uvm/core/batching.h"
  "firmware/uvm/core/fault_queue.h"
  "firmware/uvm/core/idle_time.h"
  "firmware/uvm/core/placement.h"
  "firmware/uvm/core/pushes.h"
  "firmware/uvm/core/replay.h"
  "firmware/uvm/core/service_phases.h"
  "firmware/uvm/core/thrashing.h"
  "firmware/uvm/wrappers.h"
  "firmware/uvm/core/prefetcher.h               firmware/uvm/prefetcher.h"
  "firmware/uvm/core/uvm.h                      firmware/uvm/uvm.h"
  "firmware/uvm/core/va_block.h                 firmware/uvm/va_block.h"
  "firmware/uvm/core/va_space.h                 firmware/uvm/va_space.h"

  # What a hardware model is made of
  "models/tlm/at/at_memory.h"
  "models/tlm/at/overlap.h"
  "models/tlm/clock.h"
  "models/tlm/component.h"
  "models/tlm/direct_port.h"
  "models/tlm/memory.h"
  "models/tlm/memory_adapter.h"
  "models/tlm/occupancy.h"
  "models/tlm/register_file.h"
  "models/tlm/sideband.h"
  "models/tlm/sockets.h"
  "models/tlm/sparse_memory.h"

  # The hardware seams, and what the parts of one device share
  "models/cpu/memory/cache.h                    models/cpu/cache.h"
  "models/cpu/cipher/cipher.h                   models/cpu/cipher.h"
  "models/cpu/cpu_parameters.h"
  "models/cpu/memory/dma_policy.h               models/cpu/dma_policy.h"
  "models/tlm/host_memory.h                     models/cpu/host_memory.h"
  "models/cpu/encryption/memory_encryption.h    models/cpu/memory_encryption.h"
  "models/gpu/copy/copy_engine.h                models/gpu/copy_engine.h"
  "models/gpu/mmu/fault_buffer.h                models/gpu/fault_buffer.h"
  "models/gpu/mmu/gmmu.h                        models/gpu/gmmu.h"
  "models/gpu/command/extension.h"
  "models/gpu/gpu_parameters.h"
  "models/gpu/encryption/hbm_encryption.h       models/gpu/hbm_encryption.h"
  "models/gpu/interrupt.h"
  "models/gpu/copy/iv_store.h                   models/gpu/iv_store.h"
  "models/gpu/key_port.h"
  "models/gpu/memory/l2.h                       models/gpu/l2.h"
  "models/gpu/messages.h"
  "models/gpu/sm/sm_array.h                     models/gpu/sm_array.h"
  "models/hbm/hbm.h"
  "models/nvlink/peer_link.h"
  "models/pcie/link.h"

  # The builder, for an sc_main of one's own
  "platform/system/platform.h                   platform/platform.h")

list(TRANSFORM header_table REPLACE " .*" "" OUTPUT_VARIABLE public_headers)

function(laegis_write_forwarding_headers folder)
  foreach(row IN LISTS header_table)
    separate_arguments(old_paths UNIX_COMMAND "${row}")
    list(POP_FRONT old_paths header)
    foreach(old_path IN LISTS old_paths)
      file(CONFIGURE OUTPUT ${folder}/${old_path} @ONLY
        CONTENT "#pragma once\n\n// An earlier release's path to this header.\n#include \"@header@\"\n")
    endforeach()
  endforeach()
endfunction()
