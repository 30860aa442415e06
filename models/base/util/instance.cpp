#include "models/base/util/instance.h"

#include "models/base/util/text.h"

namespace laegis {

std::string Instance::qualify(std::string_view plain) const {
  // A module's own name is qualified already, by SystemC's hierarchy.
  if (index == 0 || first_word(plain) == name()) {
    return std::string{plain};
  }
  return first_word(plain) == kind ? name().append(plain.substr(kind.size()))
                                   : name().append(".").append(plain);
}

} // namespace laegis
