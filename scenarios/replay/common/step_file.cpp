#include "scenarios/replay/common/step_file.h"

#include "models/base/util/temporary_folder.h"

#include <unistd.h>

#include <algorithm>
#include <string>
#include <system_error>

namespace laegis::traces {
namespace {

constexpr Count steps_written_together = 65536;
constexpr Count steps_read_together = 256;

[[noreturn]] void fail() {
  throw std::system_error(errno, std::generic_category(),
                          "cannot keep the trace's accesses in " + temporary_folder() +
                              " (TMPDIR chooses the folder)");
}

int open_nameless_file() {
  std::string name = temporary_folder() + "/laegis-trace-XXXXXX";
  const int descriptor = mkstemp(name.data());
  if (descriptor < 0) {
    fail();
  }
  unlink(name.c_str());
  return descriptor;
}

/// Repeats `pread` or `pwrite` until it has moved everything.
template <class Call, class Byte>
void move_all(Call call, int descriptor, std::span<Byte> bytes, Count first_step) {
  for (auto offset = static_cast<off_t>(first_step * sizeof(Step)); !bytes.empty();) {
    const ssize_t moved = call(descriptor, bytes.data(), bytes.size(), offset);
    if (moved <= 0) {
      fail();
    }
    bytes = bytes.subspan(static_cast<std::size_t>(moved));
    offset += moved;
  }
}

} // namespace

std::optional<Step> StepFile::Cursor::next() {
  if (next_ == end_) {
    return std::nullopt;
  }
  if (next_ >= buffered_from_ + buffer_.size()) {
    buffered_from_ = next_;
    buffer_.resize(std::min(steps_read_together, end_ - next_));
    file_->read_at(next_, buffer_);
  }
  return buffer_[next_++ - buffered_from_];
}

StepFile::Cursor StepFile::Cursor::take(Count count) {
  const Cursor part{*file_, next_, next_ + count};
  next_ += count;
  return part;
}

StepFile::StepFile() : descriptor_(open_nameless_file()) {}

StepFile::~StepFile() { close(descriptor_); }

Count StepFile::append(Step step) {
  if (pending_.size() == steps_written_together) {
    flush();
  }
  pending_.push_back(step);
  return size() - 1;
}

void StepFile::replace(Count index, Step step) {
  if (index >= written_) {
    pending_[index - written_] = step;
  } else {
    write_at(index, {&step, 1});
  }
}

StepFile::Cursor StepFile::read_all() {
  flush();
  return {*this, 0, written_};
}

void StepFile::flush() {
  write_at(written_, pending_);
  written_ += pending_.size();
  pending_.clear();
}

void StepFile::write_at(Count index, std::span<const Step> steps) const {
  move_all(pwrite, descriptor_, std::as_bytes(steps), index);
}

void StepFile::read_at(Count index, std::span<Step> steps) const {
  move_all(pread, descriptor_, std::as_writable_bytes(steps), index);
}

} // namespace laegis::traces
