#include "cli/live/server_options.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "client/control_client.hpp"
#include "formats/text/words.hpp"

namespace sinew::cli {

void add_listening_options(CLI::App& command, server::Listening& listening,
                           const std::string& help) {
  const auto set_address = [&listening](const std::string& text) {
    try {
      listening.address = proto::parse_address(text);
    } catch (const std::invalid_argument& error) {
      throw CLI::ValidationError("--listen", error.what());
    }
  };
  command
      .add_option_function<std::string>("--listen", set_address,
                                        help + "; port 0 picks a free port")
      ->type_name("HOST:PORT")
      ->default_str(listening.address.text());
  command.add_option("--tls-certificate", listening.certificate, "Speak TLS, with this chain")
      ->type_name("FILE.pem");
  command.add_option("--tls-key", listening.private_key, "The certificate's private key")
      ->type_name("FILE.pem");
  command.add_flag("--no-tls", listening.allows_no_tls,
                   "Listen beyond loopback unencrypted, as behind an HTTPS proxy");
  command
      .add_option("--allow-origin", listening.allowed_origins,
                  "Let pages from here in, as in https://example.com; repeat for several")
      ->type_name("ORIGIN")
      ->allow_extra_args(false);
}

void add_entrance_options(CLI::App& command, server::Entrance& entrance, const std::string& help) {
  add_listening_options(command, entrance.web, help);
  command
      .add_option("--tokens", entrance.tokens,
                  "Let in only these, from `sinew token`. Any address but loopback needs it")
      ->type_name("FILE.toml");
}

void add_nats_options(CLI::App& command, server::NatsOptions& nats) {
  command
      .add_option("--nats", nats.url,
                  "Between a server and its gateways: nats://HOST:PORT or tls://...")
      ->type_name("URL");
  command
      .add_option("--stage", nats.server_name, "Tells apart the capture servers on one NATS server")
      ->type_name("NAME")
      ->capture_default_str();
  command.add_option("--nats-credentials", nats.credentials, "A NATS user's file")
      ->type_name("FILE.creds");
  command
      .add_option("--nats-ca", nats.trusted_certificates, "Trust only these certificates for NATS")
      ->type_name("FILE.pem");
  command.add_flag("--nats-no-tls", nats.allows_no_tls,
                   "Allow nats:// to another machine, which is not encrypted");
}

void check_listening(const server::Listening& listening) {
  if (listening.certificate.empty() != listening.private_key.empty()) {
    throw CLI::ValidationError("give both --tls-certificate and --tls-key");
  }
  try {
    listening.check();
  } catch (const std::invalid_argument& error) {
    throw CLI::ValidationError("--listen", error.what());
  }
}

proto::ServerLink server_at(const std::string& url) {
  try {
    return proto::parse_watch_url(url);
  } catch (const std::invalid_argument& error) {
    throw CLI::ValidationError(error.what());
  }
}

proto::Address address_of(const char* option, const std::string& text, std::uint16_t usual_port) {
  try {
    proto::Address address = proto::parse_address(text);
    if (!text.ends_with(fmt::format(":{}", address.port))) address.port = usual_port;
    return address;
  } catch (const std::invalid_argument& error) {
    throw CLI::ValidationError(option, error.what());
  }
}

void add_server_option(CLI::App& command, std::string& url) {
  url = proto::Address().text();
  command
      .add_option("--server", url, "Its URL or HOST:PORT; a token is in the URL, or in SINEW_TOKEN")
      ->type_name("URL")
      ->capture_default_str();
}

v1::Answer give_command(const std::string& url, const v1::Command& command) {
  v1::Answer answer = client::send_command(server_at(url), command);
  if (!answer.error().empty()) throw std::runtime_error(formats::on_one_line(answer.error()));
  if (!answer.warning().empty())
    spdlog::warn("{}{}", answer.take().empty() ? "" : answer.take() + ": ",
                 formats::on_one_line(answer.warning()));
  return answer;
}

void add_expiry_option(CLI::App& command, double& seconds, const std::string& help) {
  const auto set = [&seconds](const std::string& text) {
    const std::map<char, double> units{{'s', 1}, {'m', 60}, {'h', 3600}, {'d', 86400}};
    const auto unit = units.find(text.empty() ? ' ' : text.back());
    const auto count = formats::parse_number(text.substr(0, text.size() - 1));
    if (unit == units.end() || !(count > 0 && count < 1e6)) {
      throw CLI::ValidationError("--expires", "give a time such as 90s, 30m, 12h or 7d");
    }
    seconds = *count * unit->second;
  };
  command.add_option_function<std::string>("--expires", set, help)->type_name("TIME");
}

void print_tokens(const std::vector<v1::Access>& tokens) {
  for (const v1::Access& token : tokens) {
    std::vector<std::string> scope(token.takes().begin(), token.takes().end());
    if (token.all_takes()) scope = {"all takes"};
    if (token.live()) scope.insert(scope.begin(), "live");
    if (token.all_characters() && !token.made_by().empty()) scope.emplace_back("all characters");
    for (const std::string& name : token.characters()) scope.push_back("character " + name);
    const auto expires = static_cast<std::time_t>(std::min(token.expires_unix_s(), 1e11));
    fmt::print("{}\t{}\t{}\t{}\t{}\n", token.id(), formats::on_one_line(token.name()),
               fmt::join(token.rights(), ","),
               formats::on_one_line(fmt::format("{}", fmt::join(scope, ", "))),
               expires == 0 ? "for good" : fmt::format("until {:%F %R}", fmt::localtime(expires)));
  }
}

}  // namespace sinew::cli
