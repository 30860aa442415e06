// Prints every parameter as a row of parameters.tsv. pin.py builds it against a release.
#include "models/base/registry.h"

#include <systemc>

#include <iostream>

int sc_main(int /*count*/, char* /*words*/[]) {
  const laegis::Registry& registry = laegis::Registry::instance();
  std::cout << "seam\tmodel\tkey\tdefault\tother values\n";
  for (const laegis::Declaration* each : registry.declarations()) {
    std::cout << each->owner.seam << '\t' << each->owner.name << '\t' << each->key << '\t'
              << each->fallback;
    if (!each->range.min.empty()) {
      std::cout << '\t' << each->range.min << '\t' << each->range.max;
    }
    for (const std::string& choice : registry.choices_of(*each)) {
      std::cout << '\t' << choice;
    }
    std::cout << '\n';
  }
  return 0;
}
