#pragma once

#include "models/base/crypto/hash.h"
#include "models/base/util/background_job.h"

#include <vector>

namespace laegis {

/// Hashes each full batch on another core, while the next is gathered.
class BackgroundSha256 {
public:
  static constexpr Bytes batch = 1_MiB;

  explicit BackgroundSha256(bool has_core = BackgroundJob::has_spare_core())
      : has_core_(has_core) {}

  void update(ByteView bytes) {
    if (!has_core_) {
      hash_.update(bytes);
      return;
    }
    gathered_.insert(gathered_.end(), bytes.begin(), bytes.end());
    if (size_of(gathered_) >= batch) {
      job_.finish();
      gathered_.swap(hashed_);
      gathered_.clear();
      job_.start([this] { hash_.update(hashed_); });
    }
  }

  /// Ends the hash.
  std::string hex_digest() {
    job_.finish();
    hash_.update(std::exchange(gathered_, {}));
    return hash_.hex_digest();
  }

private:
  bool has_core_;
  Sha256 hash_;
  std::vector<std::byte> gathered_;
  std::vector<std::byte> hashed_;
  BackgroundJob job_; // last, so that it ends before what it uses
};

} // namespace laegis
