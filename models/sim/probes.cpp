#include "models/sim/probes.h"

#include <map>

namespace laegis {
namespace {

/// Null for an event that names no part.
template <class Event>
constexpr std::string_view Event::* part_name = nullptr;
template <>
constexpr auto part_name<Span> = &Span::track;
template <>
constexpr auto part_name<CipherEvent> = &CipherEvent::engine;
template <>
constexpr auto part_name<QueueDepth> = &QueueDepth::queue;
template <>
constexpr auto part_name<LogLine> = &LogLine::component;
template <>
constexpr auto part_name<PadUse> = &PadUse::engine;

/// It keeps the names, since listeners may keep views of them.
class QualifiedNames {
public:
  explicit QualifiedNames(Instance instance)
      : instance_(std::move(instance)), name_(instance_.name()) {}

  std::string_view instance() const { return name_; }

  std::string_view operator[](std::string_view plain) {
    auto found = names_.find(plain);
    if (found == names_.end()) {
      found = names_.emplace(plain, instance_.qualify(plain)).first;
    }
    return found->second;
  }

private:
  Instance instance_;
  std::string name_;
  std::map<std::string, std::string, std::less<>> names_;
};

} // namespace

void Probes::pass_on_to(const Probes& outer, const Instance& instance) {
  const auto names = std::make_shared<QualifiedNames>(instance);
  const auto join = [&]<class Event>(Probe<Event>& own, const Probe<Event>& theirs) {
    own.outer_ = &theirs;
    own.pass_on_ = [&own, &theirs, names](Event event) {
      if constexpr (part_name<Event> != nullptr) {
        event.*part_name<Event> = (*names)[event.*part_name<Event>];
      }
      theirs.origin_ = own.origin_.empty() ? names->instance() : (*names)[own.origin_];
      theirs(event);
      theirs.origin_ = {};
    };
  };
  const auto join_all = [&](auto... probes) {
    static_assert(sizeof...(probes) * sizeof(span) == sizeof(Probes), "a probe is not listed");
    (join(this->*probes, outer.*probes), ...);
  };
  join_all(&Probes::span, &Probes::batch, &Probes::sealed, &Probes::opened, &Probes::command,
           &Probes::exposure, &Probes::unauthenticated, &Probes::register_access,
           &Probes::interrupt, &Probes::depth, &Probes::log, &Probes::stage, &Probes::release,
           &Probes::pad, &Probes::clear_in_hbm, &Probes::dma, &Probes::custom_command,
           &Probes::push_completion, &Probes::trespass, &Probes::peer_exposure);
}

} // namespace laegis
