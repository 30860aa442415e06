#pragma once

#include "models/base/config/config.h"

namespace laegis {

/// One `[[inject]]` of a scenario.
struct Injection {
  enum class Kind : std::uint8_t {
    flip,
    replay,
    swap,
    drop,
    snoop,
    dma,
    substitute_share, // from here on, in the order of SpdmAttack
    downgrade,
    off_curve,
    replay_handshake,
    replay_report,
    foreign_report
  };
  enum class Target : std::uint8_t {
    h2d,
    d2h,
    command,
    fault,
    private_page,
    cxl_read,
    cxl_write,
    peer,
    attestation
  };

  Kind kind;
  Target target;
  Count nth;
  std::string place;

  bool is_on_handshake() const { return kind >= Kind::substitute_share; }
  bool is_on_cxl() const { return target == Target::cxl_read || target == Target::cxl_write; }
};

std::string name_of(Injection::Kind kind);
std::string name_of(Injection::Target target);

Injection parse_injection(const std::vector<Setting>& fields, const std::string& place);

} // namespace laegis
