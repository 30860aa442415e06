// Generates the reference pages of docs/. With --write it stores them; without, it fails if the
// stored ones are out of date. It is a program of its own so that no test's models are registered.

#include "models/abi/commands.h"
#include "models/abi/registers.h"
#include "models/base/config/registry.h"
#include "models/base/util/text.h"

#include <fmt/format.h>

#include <fstream>
#include <iostream>
#include <sstream>

namespace laegis {
namespace {

std::string values_of(const Declaration& declaration) {
  switch (declaration.kind) {
  case Kind::flag: return "true or false";
  case Kind::path:
  case Kind::text: return std::string{name_of(declaration.kind)};
  case Kind::choice: return join(Registry::instance().choices_of(declaration));
  default:
    return fmt::format("{}, {} to {}", name_of(declaration.kind), declaration.range.min,
                       declaration.range.max);
  }
}

std::string parameter_table(Model owner) {
  std::string rows;
  for (const Declaration* each : Registry::instance().declarations()) {
    if (each->owner == owner && each->seam.empty()) {
      rows += fmt::format("| `{}` | {} | {} | {} |\n", each->key, each->fallback, values_of(*each),
                          each->help);
    }
  }
  return rows.empty() ? rows : "\n| Key | Default | Values | Meaning |\n|---|---|---|---|\n" + rows;
}

std::string parameter_reference() {
  std::string page = "# Parameters and models\n\n"
                     "`./dev docs` generates this page from the declarations in the code. "
                     "`laegis describe` shows the values of one scenario, and where each came "
                     "from.\n\n## For every model\n" +
                     parameter_table(every_model);
  for (const Declaration* seam : Registry::instance().declarations()) {
    if (seam->seam.empty()) {
      continue;
    }
    page += fmt::format("\n## `{}`\n\n{} The default is `{}`.\n", seam->key, seam->help,
                        seam->fallback);
    for (const Variant* variant : Registry::instance().variants_of(seam->seam)) {
      page += fmt::format("\n**`{}`**: {}\n{}", variant->model.name, variant->help,
                          parameter_table(variant->model));
    }
  }
  return page;
}

std::string register_reference() {
  constexpr std::array access{"read", "write", "read, write"};
  std::string page = fmt::format(
      "# Registers and commands\n\n`./dev docs` generates this page from `models/abi`. "
      "[The device interface](device-interface.md) has the rings, tables and keys that go with "
      "it.\n\n## Registers\n\nAll are 64 bits wide. Those of channel c are {} x c bytes past the "
      "offset given.\n\n| Offset | Name | Access | Meaning |\n|---|---|---|---|\n",
      reg::channel_stride.value);
  for (const Register& each : reg::all) {
    page += fmt::format("| {:#06x} | `{}` | {} | {} |\n", each.offset, each.name,
                        access.at(static_cast<std::size_t>(each.access)), each.help);
  }
  page += "\n## Commands\n\nA command is its opcode and then its fields, each a little-endian "
          "64-bit word. Copies, `DECRYPT`, `ENCRYPT` and `ZERO` touch at most 512 pages each and "
          "overlap one another. A `size` is in bytes. Any other command waits for all before it on "
          "its channel.\n\n"
          "| Opcode | Name | Fields | Meaning |\n|---|---|---|---|\n";
  for (const cmd::Command& command : cmd::all_commands()) {
    const cmd::Info info = cmd::info_of(command);
    page += fmt::format("| {} | `{}` | {} | {} |\n", command.index() + 1, info.name, info.fields,
                        info.help);
  }
  return page;
}

bool is_current(const std::string& name, const std::string& generated, bool write) {
  const std::string path = LAEGIS_SOURCE "/docs/reference/" + name;
  if (write) {
    std::ofstream{path} << generated;
  }
  std::ostringstream stored;
  stored << std::ifstream{path}.rdbuf();
  if (stored.str() != generated) {
    std::cerr << path << " is out of date: run ./dev docs\n";
  }
  return stored.str() == generated;
}

} // namespace
} // namespace laegis

int main(int argc, char* argv[]) {
  using namespace laegis;
  const bool write = argc > 1 && std::string_view{argv[1]} == "--write";
  const bool parameters = is_current("parameters.md", parameter_reference(), write);
  const bool registers = is_current("registers.md", register_reference(), write);
  return parameters && registers ? 0 : 1;
}
