#pragma once

#include "platform/system/result.h"

/// What makes two runs the same run.
namespace laegis {

/// Every parameter, input and injection, in a result's format, so that `Scenario::repeating` reads
/// it.
std::string run_request_json(const Setup& setup);

/// The label, made safe, and then a hash of the request and of this program's own code.
std::string result_file_name(std::string_view label, const Setup& setup);
/// The safe label in such a name. Nothing if the name is not of that form.
std::optional<std::string> label_in(const std::string& file_name);

/// The files that a result lists as its inputs still have the same contents.
bool inputs_are_current(const Json& result);

} // namespace laegis
