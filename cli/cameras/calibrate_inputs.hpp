#pragma once

#include "calibration/boards/board_footage.hpp"
#include "cli/cameras/calibrate_call.hpp"
#include "formats/calibration/rig_file.hpp"
#include "report/cameras/calibration_report.hpp"

namespace sinew::cli {

// The call's rig as its file has it, and with the sources that are to be read.
struct CalibrateRigs {
  Rig stored;
  Rig filmed;
};

// Also finds out, before any work is done, whether the outputs can be written.
CalibrateRigs open_calibrate_rigs(const CalibrateCall& call, formats::RigNeeds needs);
// Throws FileError, with the names that there are.
std::size_t camera_named(const CalibrateCall& call, const Rig& rig, const std::string& name);

// Without the cameras that are left out.
Footage film_markers(const CalibrateCall& call, const Rig& rig);

// Throws FileError if the camera has a size, and they another.
void check_photograph_size(const calibration::BoardFootage& footage, const Camera& camera);

// Of each camera's source, which may be a folder of photographs, searched `rate` times a second.
std::vector<calibration::BoardFootage> film_board(const CalibrateCall& call, const Rig& rig,
                                                  double rate);

// Writes the report and ends with the verdict. Unless that is a refusal, which is thrown as one
// line, it writes the rig too, if the call has an output.
void conclude_calibration(const CalibrateCall& call, const report::CalibrateOutcome& outcome);

}  // namespace sinew::cli
