#include "platform/system/systemc_reports.h"

#include <fmt/format.h>
#include <systemc>

#include <iostream>
#include <map>

namespace laegis {
namespace {

constexpr unsigned most_of_a_type = 10;

Warnings* warnings_of_run = nullptr;

void tell(sc_core::sc_severity severity, const std::string& text) {
  if (severity == sc_core::SC_WARNING && warnings_of_run != nullptr) {
    warnings_of_run->add(text);
  } else {
    std::cerr << fmt::format("{}: {}\n", severity == sc_core::SC_INFO ? "note" : "warning", text);
  }
}

void show(const sc_core::sc_report& report) {
  static std::map<std::pair<sc_core::sc_severity, std::string>, unsigned> shown;
  const sc_core::sc_severity severity = report.get_severity();
  const std::string type = report.get_msg_type();
  unsigned& count = shown[{severity, type}];
  if (count < most_of_a_type) {
    tell(severity,
         fmt::format("{}: {} (at {})", type, report.get_msg(), report.get_time().to_string()));
  } else if (count == most_of_a_type) {
    tell(severity, fmt::format("{}: further reports of this type are left out", type));
  }
  count = std::min(count, most_of_a_type) + 1;
}

void handle(const sc_core::sc_report& report, const sc_core::sc_actions& actions) {
  sc_core::sc_actions rest = actions;
  if (report.get_severity() <= sc_core::SC_WARNING && (actions & sc_core::SC_DISPLAY) != 0) {
    show(report);
    rest &= ~sc_core::sc_actions{sc_core::SC_DISPLAY};
  }
  sc_core::sc_report_handler::default_handler(report, rest);
}

} // namespace

void show_systemc_reports() {
  sc_core::sc_report_handler::set_handler(handle);
  // We find a stall by starting the kernel once more, and say so ourselves.
  sc_core::sc_report_handler::set_actions(sc_core::SC_ID_NO_SC_START_ACTIVITY_,
                                          sc_core::SC_DO_NOTHING);
}

ReportsAsWarnings::ReportsAsWarnings(Warnings& warnings) { warnings_of_run = &warnings; }

ReportsAsWarnings::~ReportsAsWarnings() { warnings_of_run = nullptr; }

void silence_systemc_reports() {
  sc_core::sc_report_handler::set_actions(sc_core::SC_INFO, sc_core::SC_DO_NOTHING);
  sc_core::sc_report_handler::set_actions(sc_core::SC_WARNING, sc_core::SC_DO_NOTHING);
}

} // namespace laegis
