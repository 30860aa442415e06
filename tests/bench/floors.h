#pragma once

#include "models/base/util/units.h"

#include <string>

/// The work that no simulator could leave out. Each returns the SHA-256 of its output.
namespace laegis::bench {

/// What the platform does besides enciphering pages in place. The bare floor has none of it.
struct Extras {
  bool copies = false; // into and out of each memory, through a buffer
  Count faults_sealed = 0;
  Count faults_opened = 0;
};

/// What a run of `triad` does to its payload: the same memories, cipher calls, kernel, reference
/// and hash.
std::string triad_floor(Bytes footprint, const Extras& extras);

/// Building the graph of `bfs`, and its plain reference.
std::string bfs_reference(Bytes footprint);

/// Enciphers and deciphers `size` as TME-MK does, a page at a time.
std::string xts_by_pages(Bytes size);
/// The same through Crypto++'s XTS mode, a line at a time.
std::string xts_by_lines(Bytes size);

} // namespace laegis::bench
