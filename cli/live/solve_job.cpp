#include <iostream>

#include "cli/commands.hpp"
#include "proto/messages.hpp"
#include "server/uploads/solve_job.hpp"

namespace sinew::cli {

// For a server alone, so it is in no list of commands.
void add_solve_job(CLI::App& command) {
  const auto job = std::make_shared<server::SolveJob>();
  command.group("");
  command.add_option("--take", job->take)->required();
  command.add_option("--character", job->character)->required();
  command.add_option("--route", job->character_route);
  command.add_option("--solved", job->solved)->required();
  command.add_option("--started", job->started_unix_s);
  command.add_option("--results", job->results);
  command.add_option("--delivery", job->delivery);
  command.add_option("--glb", job->character_glb);
  command.callback([job] {
    server::run_solve_job(*job, [](const v1::Upload& news) {
      std::cout << proto::message_as_json(news) + '\n' << std::flush;
    });
  });
}

}  // namespace sinew::cli
