#pragma once

#include "models/gpu/command/extension.h"
#include "models/gpu/command/front_end.h"
#include "models/gpu/copy/copy_engine.h"
#include "models/gpu/copy/iv_store.h"
#include "models/gpu/encryption/hbm_encryption.h"
#include "models/gpu/gsp/spdm_endpoint.h"
#include "models/gpu/memory/host_aperture.h"
#include "models/gpu/mmu/fault_buffer.h"
#include "models/gpu/mmu/gmmu.h"
#include "models/gpu/sm/sm_array.h"
#include "models/nvlink/peer_link.h"
#include "models/tlm/router.h"

namespace laegis {

/// The units of a GPU, bound together.
struct Gpu : sc_core::sc_module {
  /// `peers` is null unless it has a link to other GPUs.
  Gpu(const sc_core::sc_module_name& name, Context& context, Memory& hbm, TargetPort& host,
      spdm::Serial serial = 1, const PeerLink* peers = nullptr);

  std::unique_ptr<Memory> l2;
  std::unique_ptr<HbmEncryption> encryption;
  HostAperture aperture;
  Gsp gsp;
  FrontEnd front_end;
  std::unique_ptr<SmArray> sms;
  std::unique_ptr<Gmmu> gmmu;
  std::unique_ptr<FaultBuffer> fault_buffer;
  std::unique_ptr<IvStore> iv_store;
  std::unique_ptr<GpuExtension> extension;
  std::unique_ptr<SpdmEndpoint> spdm; // null without attestation
  std::optional<Context> peer_engine_scope;
  std::vector<std::unique_ptr<CopyEngine>> copy_engines;
  Router registers;
};

} // namespace laegis
