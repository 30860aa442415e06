#pragma once

#include "models/base/units.h"

#include <string>

/// The work that no simulator could leave out. Each returns the SHA-256 of its output.
namespace laegis::bench {

/// What a run of `triad` does to its payload: the same memories, cipher calls, copies, kernel,
/// reference and hash. Fault entries and commands belong to the simulation, and are left out.
std::string triad_floor(Bytes footprint);

/// Building the graph of `bfs`, and its plain reference.
std::string bfs_reference(Bytes footprint);

/// Enciphers and deciphers `size` as TME-MK does, a page at a time.
std::string xts_by_pages(Bytes size);
/// The same through Crypto++'s XTS mode, a line at a time.
std::string xts_by_lines(Bytes size);

} // namespace laegis::bench
