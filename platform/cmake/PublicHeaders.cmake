# The headers that are installed. Each is a promise: a change that breaks a plug-in built with
# them raises the interface version in models/base/registry.h.
set(public_headers
  # Declaring models and parameters; units, counters and ciphers
  models/base/breakdown.h
  models/base/bytes.h
  models/base/config.h
  models/base/errors.h
  models/base/flat_map.h
  models/base/gcm.h
  models/base/hash.h
  models/base/measured_region.h
  models/base/page_mask.h
  models/base/parameter.h
  models/base/random.h
  models/base/range_allocator.h
  models/base/registry.h
  models/base/seam.h
  models/base/stats.h
  models/base/units.h
  models/base/value.h

  # The HAL, the ABI and the kernel API
  models/abi/aes_unit.h
  models/abi/array.h
  models/abi/commands.h
  models/abi/content.h
  models/abi/context.h
  models/abi/fault_entry.h
  models/abi/hal.h
  models/abi/iv_entry.h
  models/abi/kernel.h
  models/abi/keys.h
  models/abi/page_table.h
  models/abi/probes.h
  models/abi/push.h
  models/abi/registers.h

  # The runtime API, and the seams of the workload and the whole driver
  firmware/runtime/allocator.h
  firmware/runtime/driver.h
  firmware/runtime/machine.h
  firmware/runtime/runtime.h
  firmware/runtime/streams.h
  firmware/runtime/verifier.h
  firmware/runtime/workload.h

  # The seams inside the driver, and what their calls pass
  firmware/streams/copier.h
  firmware/transfer/backlog.h
  firmware/transfer/preencrypt.h
  firmware/transfer/transfer.h
  firmware/uvm/channels.h
  firmware/uvm/control_cipher.h
  firmware/uvm/eviction.h
  firmware/uvm/prefetcher.h
  firmware/uvm/uvm.h
  firmware/uvm/va_block.h
  firmware/uvm/va_space.h

  # What a hardware model is made of
  models/tlm/clock.h
  models/tlm/component.h
  models/tlm/direct_port.h
  models/tlm/memory.h
  models/tlm/memory_adapter.h
  models/tlm/occupancy.h
  models/tlm/register_file.h
  models/tlm/sideband.h
  models/tlm/sockets.h
  models/tlm/sparse_memory.h

  # The hardware seams, and what the parts of one device share
  models/cpu/cache.h
  models/cpu/cipher.h
  models/cpu/cpu_parameters.h
  models/cpu/dma_policy.h
  models/cpu/host_memory.h
  models/cpu/memory_encryption.h
  models/gpu/copy_engine.h
  models/gpu/fault_buffer.h
  models/gpu/gmmu.h
  models/gpu/gpu_parameters.h
  models/gpu/hbm_encryption.h
  models/gpu/interrupt.h
  models/gpu/iv_store.h
  models/gpu/key_port.h
  models/gpu/l2.h
  models/gpu/messages.h
  models/gpu/sm_array.h
  models/hbm/hbm.h
  models/pcie/link.h

  # The builder, for an sc_main of one's own
  platform/platform.h)
