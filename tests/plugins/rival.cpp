// A plug-in to load beside sample.cpp. The environment's MISTAKE says what it declares wrongly.
#include "firmware/uvm/core/prefetcher.h"

#include <cstdlib>

using namespace laegis;

class Policy : public uvm::Prefetcher {
public:
  explicit Policy(const Config& /*config*/) {}

  PageMask choose(Count size, const PageMask& resident,
                  const PageMask& /*faulted*/) const override {
    return PageMask{{0, size}} - resident;
  }
};

namespace {

/// MISTAKE is "FIELD=VALUE".
std::string_view field(std::string_view name, std::string_view rightly) {
  const char* given = std::getenv("MISTAKE");
  const std::string_view mistake = given != nullptr ? given : "";
  return mistake.starts_with(name) ? mistake.substr(name.size() + 1) : rightly;
}

const Model whole = uvm::prefetcher_seam.model(field("model", "whole"));
const Param<Count> unused{
    whole, field("key", "driver.prefetcher.unused"), field("default", "1"), {"1", "9"}, "Nothing."};
const Registered registered = uvm::prefetcher_seam.add<Policy>(whole, "A fault's whole block.");

} // namespace
