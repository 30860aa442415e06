#include "models/gpu/gsp/gsp.h"

#include "models/gpu/gpu_parameters.h"
#include "models/sim/attestation.h"

namespace laegis {
namespace {

const Param<Time> rotation_time{every_model,
                                "gpu.key_rotation",
                                "50us",
                                {"0ns", "1s"},
                                "What the GSP takes to derive and install new keys."};

} // namespace

Gsp::Gsp(const sc_core::sc_module_name& name, Context& context, Bytes memory_size,
         peer::Protection peer_link)
    : Component(name, context), key_requests("key_requests", std::bind_front(&Gsp::give_key, this)),
      orders("orders", std::bind_front(&Gsp::rotate, this)),
      rotation_time_(context.config[rotation_time]) {
  if (!attestation::is_on(context.config)) {
    install_secret(context.session_secret());
  }
  registers.add_constant(reg::peer_link, static_cast<std::uint64_t>(peer_link));
  registers.add_constant(reg::confidential, context.config[gpu_confidential]);
  registers.add_constant(reg::memory_size, memory_size.value);
  registers.add_constant(reg::copy_engines, context.config[copy_engine_count]);
  registers.add_constant(reg::stream_channels, context.config[stream_channel_count]);
}

Time Gsp::give_key(KeyRequest& request, Time at) {
  if (!keys_) {
    device_error(name(), "a key is needed, and the GPU has not been attested");
  }
  request.id.generation = generations_[{request.id.purpose, request.id.channel}];
  request.key = &(*keys_)[request.id];
  return at;
}

Time Gsp::rotate(const CommandRequest& request, Time at) {
  if (std::holds_alternative<cmd::RotateBankKeys>(request.command)) {
    ++generations_[{Purpose::bank_page, 0}];
    ++generations_[{Purpose::bank_seed, 0}];
  } else {
    ++generations_[{Purpose::page, request.channel}];
  }
  return at + rotation_time_;
}

} // namespace laegis
