#include "server/control_desk.hpp"

#include <spdlog/spdlog.h>

#include "formats/text/words.hpp"
#include "proto/messages.hpp"
#include "server/access/sharing.hpp"
#include "server/takes/take_folder.hpp"

namespace sinew::server {

HttpAnswer answer_command(const HttpRequest& request, google::protobuf::Message& command,
                          const std::function<void(v1::Answer&)>& obey) {
  require_method(request, "POST");
  v1::Answer answer;
  const HttpAnswer outcome = answer_or_error([&] {
    proto::parse_json(request.body, command, proto::UnknownFields::kRefused);
    try {
      obey(answer);
    } catch (const formats::FileError& error) {
      throw HttpError(400, error.what());
    }
    return HttpAnswer{};
  });
  if (outcome.status != 200) answer.set_error(std::string(formats::trimmed(outcome.body)));
  return {outcome.status, proto::message_as_json(answer) + '\n', kJsonType};
}

HttpAnswer ControlDesk::answer(const HttpRequest& request, const v1::Access& access) {
  v1::Command command;
  return answer_command(request, command, [&](v1::Answer& answer) {
    parts_.gate.hiding_causes(access, [&] { obey(command, access, answer); });
  });
}

void ControlDesk::obey(const v1::Command& command, const v1::Access& access, v1::Answer& answer) {
  if (command.has_share()) {
    share(command.share(), access, answer);
    return;
  }
  if (command.has_revoke() && !has_right(access, kOperateRight)) {
    parts_.gate.tokens().revoke_own(command.revoke().id(), access);
    return;
  }
  const bool reviews =
      command.has_add_note() || command.has_change_note() || command.has_circle_take();
  require_right(access, reviews ? kReviewRight : kOperateRight);
  if (command.has_add_note()) notes_.add(command.add_note(), access);
  if (command.has_change_note()) notes_.change(command.change_note(), access);
  if (command.has_circle_take()) notes_.circle(command.circle_take(), access);
  if (!reviews) operate(command, access, answer);
}

void ControlDesk::operate(const v1::Command& command, const v1::Access& access,
                          v1::Answer& answer) {
  switch (command.kind_case()) {
    case v1::Command::kSetCharacter: {
      const v1::SetCharacter& set_character = command.set_character();
      parts_.character_changes.set_character(set_character.actor(), set_character.character(),
                                             set_character.bones());
      break;
    }
    case v1::Command::kStartTake:
      answer.set_take(shoot().start(command.start_take().name()));
      break;
    case v1::Command::kStopTake: {
      const Recorder::Stopped stopped = shoot().stop();
      answer.set_take(stopped.take);
      answer.set_warning(stopped.warning);
      if (!stopped.is_saved) {
        throw HttpError(507, stopped.take + " is stopped, but not saved whole: " + stopped.warning);
      }
      break;
    }
    case v1::Command::kMarkTake: {
      const v1::Remark mark = shoot().mark(
          within_letters(command.mark_take().text(), kLongestRemark, "a mark"), access.name());
      answer.set_take(mark.take());
      notes_.announce(mark);
      break;
    }
    case v1::Command::kRenameTake: {
      const v1::RenameTake& rename = command.rename_take();
      if (parts_.shoot != nullptr &&
          (parts_.shoot->is_writing(rename.take()) || parts_.shoot->is_writing(rename.name()))) {
        throw std::invalid_argument("a take of that name is still being written; stop it first");
      }
      rename_take(parts_.takes, rename.take(), rename.name());
      review_.follow_its_file();
      notes_.announce_rename(rename.take(), rename.name());
      answer.set_take(rename.name());
      break;
    }
    case v1::Command::kSetSlate:
      answer.set_take(shoot().set_slate(command.set_slate()));
      break;
    case v1::Command::kReview:
      review_.steer(command.review());
      break;
    case v1::Command::kRevoke:
      parts_.gate.tokens().revoke(command.revoke().id());
      break;
    case v1::Command::kListTokens:
      for (const StoredToken& token : parts_.gate.tokens().list()) {
        *answer.add_tokens() = parts_.gate.scopes().resolve({token});
      }
      break;
    default:
      throw std::invalid_argument("the command is empty");
  }
}

Shoot& ControlDesk::shoot() const {
  if (parts_.shoot != nullptr) return *parts_.shoot;
  throw std::invalid_argument("to record, start the server with an input, and --takes or --record");
}

void ControlDesk::share(const v1::Share& share, const v1::Access& giver, v1::Answer& answer) const {
  Tokens& tokens = parts_.gate.tokens();
  Scopes& scopes = parts_.gate.scopes();
  within_letters(share.name(), kLongestAuthor, "a name");
  StoredToken link = link_for(share, giver, scopes, parts_.catalog);
  answer.set_token(tokens.add_link(link, giver));
  const v1::Access& access = *answer.add_tokens() = scopes.resolve({link});
  if (access.expires_unix_s() == giver.expires_unix_s()) {
    answer.set_warning("the link ends sooner than was asked, with the token that made it");
  }
  if (!parts_.public_url.empty())
    answer.set_link(link_to(parts_.public_url, answer.token(), access));
  spdlog::info("token {} was made by {} ({})", access.id(), giver.id(),
               formats::on_one_line(giver.name()));
}

}  // namespace sinew::server
