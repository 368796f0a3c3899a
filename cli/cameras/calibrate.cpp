#include "cli/commands.hpp"

#include "cli/cameras/calibrate_words.hpp"
#include "cli/options.hpp"
#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "report/report.hpp"

namespace sinew::cli {
namespace {

// One of the steps, with the options that they share.
class CalibrateStep {
 public:
  CalibrateStep(CLI::App& parent, const char* name, const char* help)
      : command_(parent.add_subcommand(name, help)) {}

  CalibrateWords& words() { return *words_; }
  CLI::App& command() { return *command_; }

  CLI::Option* text(const char* name, std::string CalibrateWords::* field, const char* form,
                    const char* help) {
    return command_->add_option(name, *words_.*field, help)->type_name(form);
  }

  CLI::Option* add_cameras(double seconds,
                           const char* inputs =
                               "A video or a file of centroids for each camera, in "
                               "the rig's order; the rig's sources if none is given") {
    CalibrateCall& call = words_->call;
    call.seconds = seconds;
    command_->add_option("inputs", call.videos, inputs);
    add_live_options(*command_, call, "How long live cameras are recorded");
    if (seconds > 0) command_->get_option("--seconds")->capture_default_str();
    add_report_option(*command_, call.report);
    return command_->add_option("--rig", call.rig, "The cameras, as far as they are known")
        ->type_name("RIG");
  }

  void add_output(const std::string& extension = ".toml") {
    command_->add_option("-o,--output", words_->call.output, "The " + extension + " file to write")
        ->required()
        ->check([extension](const std::string& name) {
          return formats::extension_of(name) == extension
                     ? ""
                     : "the output is a " + extension + " file";
        });
  }

  void add_board() {
    text("--chessboard", &CalibrateWords::chessboard, "COLUMNSxROWS", "Its inner corners");
    text("--charuco", &CalibrateWords::charuco, "COLUMNSxROWS", "Its squares");
    text("--square", &CalibrateWords::square, "MM", "The side of a square");
    text("--dictionary", &CalibrateWords::dictionary, "NAME", "Of a ChArUco board's markers")
        ->capture_default_str();
  }

  CLI::Option* add_wand() {
    return text("--wand", &CalibrateWords::wand, "MM,MM,MM",
                "Where its markers sit, as in 0,160,500");
  }

  void add_poses(bool writes) {
    add_cameras(writes ? 60 : 15)->required();
    command_->add_option("--leave-out", words_->call.left_out, "A camera to go on without")
        ->type_name("NAME")
        ->allow_extra_args(false);
    command_
        ->add_option("--max-offset", words_->call.poses.most_offset_s,
                     "How many seconds apart the recordings may start; 0 trusts their times")
        ->check(CLI::Range(0.0, 120.0))
        ->capture_default_str();
    if (!writes) return;
    add_output();
    text("--refine-lenses", &CalibrateWords::refine_lenses, "WHEN",
         "auto: if that measures clearly better; always: for lenses that are a guess")
        ->check(CLI::IsMember({"auto", "never", "always"}))
        ->capture_default_str();
  }

  void run(void (*work)(const CalibrateWords&)) {
    command_->callback([work, words = words_] {
      formats::plan_output(words->call.output, {.updates = words->call.rig});
      formats::plan_output(words->call.report);
      work(*words);
    });
  }

 private:
  std::shared_ptr<CalibrateWords> words_ = std::make_shared<CalibrateWords>();
  CLI::App* command_;
};

void add_lens_steps(CLI::App& parent) {
  CalibrateStep print(parent, "print", "Draw a board at its true size, to print");
  print.add_board();
  print.add_output(".svg");
  print.run([](const CalibrateWords& words) {
    CalibrateCall call = words.call;
    call.board = typed_board(words, true);
    print_board(call);
  });

  CalibrateStep lens(parent, "lens", "Find each camera's lens from a chessboard or ChArUco board");
  lens.add_cameras(40, "One camera's images, or a video or a folder of images for each camera");
  lens.add_board();
  lens.add_output();
  lens.command().add_flag("--fisheye", lens.words().call.fisheye, "For over about 120 degrees");
  lens.command()
      .add_option("--camera", lens.words().call.only, "Only this camera of the rig")
      ->type_name("NAME")
      ->allow_extra_args(false);
  lens.run([](const CalibrateWords& words) {
    CalibrateCall call = words.call;
    call.board = typed_board(words, false);
    calibrate_lenses(call);
  });
}

void add_pose_steps(CLI::App& parent) {
  CalibrateStep wand(parent, "wand", "Pose the cameras from a waved wand");
  wand.add_poses(true);
  wand.add_wand()->required();
  wand.run([](const CalibrateWords& words) {
    CalibrateCall call = typed_poses(words);
    call.target = typed_wand(words.wand);
    calibrate_cameras(call);
  });

  CalibrateStep point(parent, "point", "Pose the cameras from one waved marker and one length");
  point.add_poses(true);
  point.text("--distance", &CalibrateWords::distance, "CAMERA,CAMERA,MM", "Between two lenses")
      ->required();
  point.run([](const CalibrateWords& words) { calibrate_cameras(typed_point(words)); });

  CalibrateStep actor(parent, "actor", "Pose the cameras from an actor's markers and one length");
  actor.add_poses(true);
  actor.text("--distance", &CalibrateWords::distance, "CAMERA,CAMERA,MM", "Between two lenses")
      ->excludes(actor.text("--height", &CalibrateWords::height, "MM", "Or the actor's, in shoes"));
  actor.run([](const CalibrateWords& words) { calibrate_by_actor(typed_actor(words)); });

  CalibrateStep board(parent, "board", "Pose the cameras from a moved board");
  board.add_poses(true);
  board.add_board();
  board.run([](const CalibrateWords& words) {
    typed_board(words, true);
    calibrate_cameras(typed_poses(words));
  });
}

void add_last_steps(CLI::App& parent) {
  CalibrateStep floor(parent, "floor", "Set the floor and origin from an L-frame or a walk");
  floor.add_cameras(0)->required();
  floor.add_output();
  CLI::Option* walk =
      floor.command().add_flag("--walk", floor.words().walk, "A person walks a loop");
  floor.text("--arms", &CalibrateWords::arms, "MM,MM", "The L-frame's, from its corner marker")
      ->excludes(walk);
  floor.text("--short-arm", &CalibrateWords::short_arm, "+X|-X", "With the long arm +Z and Y up")
      ->excludes(walk);
  floor.text("--marker-height", &CalibrateWords::marker_height, "MM",
             "Of the lowest markers' centres: 7 for an L-frame, and 30 for a walk");
  floor.text("--up", &CalibrateWords::up, "AXIS", "The new up axis; the rig's own if not given");
  floor.run([](const CalibrateWords& words) {
    CalibrateCall call = typed_floor(words);
    if (call.seconds == 0) call.seconds = words.walk ? 30 : 2;
    calibrate_floor(call);
  });

  CalibrateStep check(parent, "check", "Test a rig on a wand, a board or any markers");
  check.add_poses(false);
  check.add_wand();
  check.add_board();
  check.run([](const CalibrateWords& words) { check_calibration(typed_poses(words)); });
}

}  // namespace

void add_calibrate(CLI::App& command) {
  command.require_subcommand(1);
  add_lens_steps(command);
  add_pose_steps(command);
  add_last_steps(command);
}

}  // namespace sinew::cli
