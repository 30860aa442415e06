#pragma once

#include "platform/system/result.h"

namespace laegis {

class Auditor;
class Context;
class Injector;
struct Outcome;

/// The fields that every result has, and its `failure`.
Json result_json(const Setup& setup, const Context& context, const Outcome& outcome,
                 const Auditor& auditor);
/// Adds to `inputs` those that are not there as traces.
void add_parameter_files(Json& result, const std::vector<Path>& files);

void add_injections(Json& result, const std::vector<Injection>& injections,
                    const Injector& injector);

} // namespace laegis
