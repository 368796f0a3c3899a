#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/live/server_options.hpp"
#include "platform/text.hpp"

namespace sinew::cli {
namespace {

struct ControlCall {
  std::string server;
  v1::Command command;
};

// The server has a working folder of its own.
std::string as_the_server_finds_it(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored) ? std::filesystem::absolute(path).string() : path;
}

// Each option of a subcommand sets a field of its command.
class CommandMaker {
 public:
  using Text = std::function<std::string*(v1::Command&)>;

  CommandMaker(CLI::App& control, const std::shared_ptr<ControlCall>& call, const char* name,
               const char* help, const std::function<void(v1::Command&)>& choose)
      : app_(*control.add_subcommand(name, help)), call_(call) {
    app_.callback([call, choose] {
      choose(call->command);
      const v1::Answer answer = give_command(call->server, call->command);
      if (!answer.take().empty()) fmt::print("{}\n", answer.take());
    });
  }

  CLI::Option* text(const char* name, const char* help, const Text& field, bool is_path = false) {
    const auto set = [=, call = call_](const std::string& word) {
      *field(call->command) = platform::as_utf8(is_path ? as_the_server_finds_it(word) : word);
    };
    return app_.add_option_function<std::string>(name, set, help);
  }

  template <class Value>
  CLI::Option* value(const char* name, const char* help, void (*set)(v1::Command&, Value)) {
    return app_.add_option_function<Value>(
        name, [=, call = call_](Value given) { set(call->command, given); }, help);
  }

  void flag(const char* name, const char* help, void (*set)(v1::Command&)) {
    app_.add_flag_callback(name, [=, call = call_] { set(call->command); }, help);
  }

 private:
  CLI::App& app_;
  std::shared_ptr<ControlCall> call_;
};

using Order = v1::Command;

void add_capture_commands(CLI::App& control, const std::shared_ptr<ControlCall>& call) {
  CommandMaker start(control, call, "start", "Start a take, and print its name",
                     &Order::mutable_start_take);
  start.text("name", "The slate's, or take_001 and so on, if not given",
             [](Order& c) { return c.mutable_start_take()->mutable_name(); });
  const CommandMaker stop(control, call, "stop", "Stop the take, and wait until it is on disk",
                          &Order::mutable_stop_take);
  CommandMaker mark(control, call, "mark", "Mark the present frame of the take",
                    &Order::mutable_mark_take);
  mark.text("text", "What happens there",
            [](Order& c) { return c.mutable_mark_take()->mutable_text(); });
  CommandMaker rename(control, call, "rename", "Give a take another name",
                      &Order::mutable_rename_take);
  rename
      .text("take", "Its name now",
            [](Order& c) { return c.mutable_rename_take()->mutable_take(); })
      ->required();
  rename
      .text("name", "Its new name",
            [](Order& c) { return c.mutable_rename_take()->mutable_name(); })
      ->required();
  CommandMaker dress(control, call, "character", "Change the character that actors drive",
                     &Order::mutable_set_character);
  dress
      .text(
          "character", "A file on the server's machine, or a name that it offers",
          [](Order& c) { return c.mutable_set_character()->mutable_character(); }, true)
      ->required();
  dress.text("--actor", "For this actor alone",
             [](Order& c) { return c.mutable_set_character()->mutable_actor(); });
  dress.text(
      "--bones", "Overrides the bones that are found",
      [](Order& c) { return c.mutable_set_character()->mutable_bones(); }, true);
}

void add_slate_command(CLI::App& control, const std::shared_ptr<ControlCall>& call) {
  CommandMaker slate(control, call, "slate", "Set the slate, and print the next take's name",
                     &Order::mutable_set_slate);
  slate.text("scene", "Its name", [](Order& c) { return c.mutable_set_slate()->mutable_scene(); });
  slate.value(
      "--take", "The next take's number",
      +[](Order& c, std::uint32_t take) { c.mutable_set_slate()->set_take(take); });
  slate.text("--description", "What happens in it",
             [](Order& c) { return c.mutable_set_slate()->mutable_description(); });
  slate.text(
      "--shots", "A shot list on the server's machine",
      [](Order& c) { return c.mutable_set_slate()->mutable_shots(); }, true);
  slate.flag("--next", "Go on to the list's next shot",
             [](Order& c) { c.mutable_set_slate()->set_step(1); });
  slate.flag("--back", "Go back one", [](Order& c) { c.mutable_set_slate()->set_step(-1); });
}

void add_review_commands(CLI::App& control, const std::shared_ptr<ControlCall>& call) {
  CommandMaker note(control, call, "note", "Leave a note on a frame of a take",
                    &Order::mutable_add_note);
  note.text("take", "Its name", [](Order& c) { return c.mutable_add_note()->mutable_take(); })
      ->required();
  note.value(
          "frame", "From 0",
          +[](Order& c, std::uint32_t frame) { c.mutable_add_note()->set_frame(frame); })
      ->required();
  note.text("text", "The note", [](Order& c) { return c.mutable_add_note()->mutable_text(); })
      ->required();
  note.text("--author", "Who says so",
            [](Order& c) { return c.mutable_add_note()->mutable_author(); });
  CommandMaker circle(control, call, "circle", "Mark a take as a good one",
                      &Order::mutable_circle_take);
  circle.text("take", "Its name", [](Order& c) { return c.mutable_circle_take()->mutable_take(); })
      ->required();
  circle.flag("--undo", "Take the circle away",
              [](Order& c) { c.mutable_circle_take()->set_undo(true); });
  CommandMaker review(control, call, "review", "Steer the shared review", &Order::mutable_review);
  review.text("take", "Start this take",
              [](Order& c) { return c.mutable_review()->mutable_take(); });
  review.text("--character", "A name that the server offers",
              [](Order& c) { return c.mutable_review()->mutable_character(); });
  review.value(
      "--frame", "Go to this frame",
      +[](Order& c, double frame) { c.mutable_review()->set_frame(frame); });
  review.value(
      "--speed", "1 is real time",
      +[](Order& c, double speed) { c.mutable_review()->set_speed(speed); });
  review.flag("--pause", "Hold the frame", [](Order& c) { c.mutable_review()->set_paused(true); });
  review.flag("--play", "Go on", [](Order& c) { c.mutable_review()->set_paused(false); });
  review.flag("--loop", "Start again at the end",
              [](Order& c) { c.mutable_review()->set_loop(true); });
  review.flag("--once", "Stop at the end", [](Order& c) { c.mutable_review()->set_loop(false); });
  review.flag("--end", "End the review", [](Order& c) { c.mutable_review()->set_take(""); });
}

}  // namespace

void add_control(CLI::App& command) {
  const auto call = std::make_shared<ControlCall>();
  command.require_subcommand(1)->fallthrough();
  add_server_option(command, call->server);
  add_capture_commands(command, call);
  add_slate_command(command, call);
  add_review_commands(command, call);
}

}  // namespace sinew::cli
