#include "cli/commands.hpp"

int main(int argc, char** argv) {
  using namespace sinew::cli;
  constexpr auto kCommands = std::to_array<Command>({{"info", add_info},
                                                     {"convert", add_convert},
                                                     {"label", add_label},
                                                     {"clean", add_clean},
                                                     {"prop", add_prop},
                                                     {"subject", add_subject},
                                                     {"solve", add_solve},
                                                     {"retarget", add_retarget},
                                                     {"batch", add_batch},
                                                     {"edit", add_edit},
                                                     {"dynamics", add_dynamics}});
  return run_program(argc, argv, kCommands, "libexec/sinew");
}
