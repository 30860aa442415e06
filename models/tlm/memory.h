#pragma once

#include "models/tlm/component.h"
#include "models/tlm/sockets.h"

namespace laegis {

/// What the seams `hbm` and `cpu.memory` ask for: any TLM-2.0 memory that starts out as zeros.
class Memory : public Component {
public:
  using Component::Component;

  virtual TargetPort& port() = 0;
  virtual Bytes size() const = 0;
};

} // namespace laegis
