#pragma once

#include "models/sim/gpu_vendor.h"

#include <map>

namespace laegis {

enum class SpdmAttack : std::uint8_t {
  substitute_share, // gives each side a share of the attacker's own
  downgrade,        // strikes the strong suite from the offer
  off_curve,        // moves the driver's share off the curve
  replay_handshake, // answers with the responses of the victim's earlier session
  replay_report,    // does so only for the report
  foreign_report    // answers with the report of another GPU's session
};

/// In the enum's order.
inline constexpr std::array<std::string_view, 6> spdm_attack_names{
    "substitute-share", "downgrade",     "off-curve",
    "replay-handshake", "replay-report", "foreign-report"};

constexpr std::string_view name_of(SpdmAttack attack) {
  return spdm_attack_names.at(static_cast<std::size_t>(attack));
}

/// A man in the middle of one GPU's attestation. It must see each request before its response.
class SpdmAttacker {
public:
  /// `vendor` serves only to stage the earlier session, of which just the responses are kept.
  SpdmAttacker(SpdmAttack attack, const GpuVendor& vendor, spdm::Serial victim, const Key& seed);

  /// Both may change the message's length.
  void on_request(spdm::Message& request);
  void on_response(spdm::Message& response);

  /// Whether it has changed a message.
  bool fired() const { return fired_; }

private:
  void record(const GpuVendor& vendor, spdm::Serial serial, const Key& seed);
  void replace(spdm::Message& message, spdm::Message with);
  /// Leaves a message alone unless it is a `Body`.
  template <class Body, class Change>
  void edit(spdm::Message& message, Change change);

  SpdmAttack attack_;
  p384::PublicKey share_{};
  std::map<spdm::Code, spdm::Message> replays_; // by the request's code
  spdm::Code asked_ = spdm::Code::error;
  bool fired_ = false;
};

} // namespace laegis
