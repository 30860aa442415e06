#pragma once

#include <iostream>
#include <set>
#include <string>

/// Tells the test, once, that the platform has called our model of this seam.
inline void used(const std::string& seam) {
  static std::set<std::string> told;
  if (told.insert(seam).second) {
    std::cerr << "used " << seam << '\n';
  }
}
