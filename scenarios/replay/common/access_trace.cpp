#include "scenarios/replay/common/access_trace.h"

namespace laegis::traces {
namespace {

using StepKind = Step::Kind;

constexpr std::size_t longest_name = 256;

StepKind step_for(AccessType type) {
  if (type == AccessType::read) {
    return StepKind::read;
  }
  return type == AccessType::write ? StepKind::write : StepKind::atomic;
}

Time duration_of(const Step& step) { return Time{static_cast<Time::rep>(step.value)}; }

BlockTask replay_block(Block& block, StepFile::Cursor steps, const Footprint& footprint) {
  // Without data there is no buffer, which Block's typed calls would ask for.
  const auto issue = [&](AccessType type, const Step& step) {
    const Bytes size{step.size};
    block.accesses().push_back(
        {type, footprint.translate(TraceAddr{step.value}), size, 1, size, nullptr, nullptr});
  };
  while (const std::optional<Step> step = steps.next()) {
    switch (step->kind) {
    case StepKind::read: issue(AccessType::read, *step); break;
    case StepKind::write: issue(AccessType::write, *step); break;
    case StepKind::atomic: issue(AccessType::atomic, *step); break;
    case StepKind::compute: block.compute(step->value); break;
    case StepKind::pause: block.pause(duration_of(*step)); break;
    default: co_await Block::wait();
    }
  }
  if (!block.accesses().empty()) {
    co_await Block::wait();
  }
}

} // namespace

void AccessTrace::close(std::optional<Count>& opened, StepKind kind) {
  if (opened) {
    steps_.replace(*opened, {kind, 0, steps_.size() - *opened - 1});
    opened.reset();
  }
}

void AccessTrace::begin_host() {
  close(open_block_, StepKind::block);
  close(open_kernel_, StepKind::kernel);
}

void AccessTrace::begin_kernel(std::string_view name, Count threads_per_block) {
  if (launches_.size() == most_kernels) {
    throw LimitExceeded("the trace passes the limit of " + std::to_string(most_kernels) +
                        " kernels");
  }
  begin_host();
  launches_.push_back({&*names_.emplace(name.substr(0, longest_name)).first, threads_per_block});
  open_kernel_ = steps_.append({StepKind::kernel});
}

void AccessTrace::begin_block() {
  close(open_block_, StepKind::block);
  open_block_ = steps_.append({StepKind::block});
  ++launches_.back().blocks;
  ++blocks_;
}

void AccessTrace::access(AccessType type, TraceAddr first, Bytes size) {
  const bool on_gpu = open_block_.has_value();
  footprint_.touch(first, size, preload_inputs_ && on_gpu && type != AccessType::write);
  host_bytes_ += on_gpu ? 0_B : size;
  for (Bytes done; done < size; done += block_size) {
    const auto part = static_cast<std::uint32_t>(std::min(block_size, size - done).value);
    steps_.append({step_for(type), part, (first + done).value});
  }
}

void AccessTrace::wait() { steps_.append({StepKind::wait}); }

void AccessTrace::pause(Time duration) {
  all_pauses_ += duration;
  if (all_pauses_ > most_pauses) {
    throw LimitExceeded("the compute times add up to more than the limit of " +
                        to_text(most_pauses));
  }
  if (duration > Time{}) {
    steps_.append({StepKind::pause, 0, static_cast<Count>(duration.count())});
  }
}

void AccessTrace::compute(Count operations) {
  if (operations > 0) {
    steps_.append({StepKind::compute, 0, operations});
  }
}

void AccessTrace::replay(Runtime& runtime) {
  begin_host();
  runtime.report({"kernels", Count{launches_.size()}});
  runtime.report({"thread_blocks", blocks_});
  runtime.report({"cpu_bytes", host_bytes_.value});
  runtime.report({"touched_pages", footprint_.touched_pages()});
  runtime.report({"preloaded_pages", footprint_.input_pages()});
  runtime.report({"footprint_bytes", (block_size * footprint_.blocks()).value});
  runtime.report({"allocations", footprint_.allocate(runtime)});
  footprint_.for_each_input(
      [&](TraceAddr first, Bytes size) { host_access(runtime, true, first, size); });

  auto next_launch = launches_.begin();
  Time host_since_launch{};
  StepFile::Cursor steps = steps_.read_all();
  while (const std::optional<Step> step = steps.next()) {
    if (step->kind == StepKind::kernel) {
      launch(runtime, *next_launch++, steps.take(step->value));
      host_since_launch = {};
    } else {
      runtime.synchronize();
      const Time start = runtime.now();
      host_step(runtime, *step);
      host_since_launch += runtime.now() - start;
    }
  }
  runtime.synchronize();
  runtime.report({"cpu_after_last_kernel_ns", whole_ns(host_since_launch)});
}

void AccessTrace::launch(Runtime& runtime, const Launch& kernel, StepFile::Cursor blocks) const {
  // Blocks are dispatched in order, so each takes the next in the file.
  runtime.launch({*kernel.name, kernel.blocks, kernel.threads_per_block,
                  [this, blocks = std::move(blocks)](Block& block) mutable {
                    const Count length = blocks.next().value().value;
                    return replay_block(block, blocks.take(length), footprint_);
                  }});
}

void AccessTrace::host_step(Runtime& runtime, const Step& step) const {
  if (step.kind == StepKind::pause) {
    runtime.work(duration_of(step));
  } else {
    host_access(runtime, step.kind != StepKind::read, TraceAddr{step.value}, Bytes{step.size});
  }
}

void AccessTrace::host_access(Runtime& runtime, bool write, TraceAddr first, Bytes size) const {
  const Array<std::byte> memory{footprint_.translate(first), size.value, false};
  std::array<std::byte, page_size.value> scratch{};
  for (Bytes done; done < size;) {
    const Bytes part = within_page(first + done, size - done);
    const std::span bytes = std::span{scratch}.first(part.value);
    write ? runtime.write(memory, done.value, bytes) : runtime.read(memory, done.value, bytes);
    done += part;
  }
}

} // namespace laegis::traces
