#include "server/control_desk.hpp"

#include <spdlog/spdlog.h>

#include "formats/text/words.hpp"
#include "proto/messages.hpp"
#include "server/access/sharing.hpp"
#include "server/takes/take_folder.hpp"

namespace sinew::server {
namespace {

constexpr int kNewestRemarks = 32;
constexpr std::size_t kLongestRemark = 2000;
constexpr std::size_t kLongestAuthor = 100;
constexpr std::size_t kMostRemarksOnATake = 10000;

const std::string& within(const std::string& text, std::size_t most, const char* what) {
  if (text.size() <= most) return text;
  throw std::invalid_argument(fmt::format("{} has at most {} bytes", what, most));
}

// Anyone can type any name, so the token's is there too.
std::string author_of(const std::string& given, const v1::Access& access) {
  if (given.empty() || given == access.name()) return access.name();
  return access.name().empty() ? given : given + " (" + access.name() + ")";
}

}  // namespace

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
  const bool reviews = command.has_add_note() || command.has_circle_take();
  require_right(access, reviews ? kReviewRight : kOperateRight);
  if (command.has_add_note()) add_note(command.add_note(), access);
  if (command.has_circle_take()) circle(command.circle_take(), access);
  if (!reviews) operate(command, access, answer);
}

void ControlDesk::operate(const v1::Command& command, const v1::Access& access,
                          v1::Answer& answer) {
  switch (command.kind_case()) {
    case v1::Command::kSetCharacter: {
      const v1::SetCharacter& set_character = command.set_character();
      parts_.character_changes.set_character(
          set_character.actor(),
          parts_.catalog.load(set_character.character(), set_character.bones()));
      break;
    }
    case v1::Command::kStartTake:
      answer.set_take(recorder().start(command.start_take().name()));
      break;
    case v1::Command::kStopTake: {
      const Recorder::Stopped stopped = recorder().stop();
      answer.set_take(stopped.take);
      answer.set_warning(stopped.warning);
      if (!stopped.is_saved) {
        throw HttpError(507, stopped.take + " is stopped, but not saved whole: " + stopped.warning);
      }
      break;
    }
    case v1::Command::kMarkTake: {
      const v1::Remark mark = recorder().mark(
          within(command.mark_take().text(), kLongestRemark, "a mark"), access.name());
      answer.set_take(mark.take());
      announce(mark);
      break;
    }
    case v1::Command::kRenameTake: {
      const v1::RenameTake& rename = command.rename_take();
      if (parts_.recorder != nullptr && (parts_.recorder->is_writing(rename.take()) ||
                                         parts_.recorder->is_writing(rename.name()))) {
        throw std::invalid_argument("a take of that name is still being written; stop it first");
      }
      rename_take(parts_.takes, rename.take(), rename.name());
      answer.set_take(rename.name());
      break;
    }
    case v1::Command::kReview:
      steer_review(command.review());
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

Recorder& ControlDesk::recorder() const {
  if (parts_.recorder != nullptr) return *parts_.recorder;
  throw std::invalid_argument("to record, start the server with an input, and --takes or --record");
}

void ControlDesk::add_note(const v1::AddNote& note, const v1::Access& access) {
  require_take(access, note.take());
  formats::TakeFile take(existing_take(parts_.takes, note.take()));
  require_take(access, note.take(), take.header().started_unix_s);
  if (note.frame() >= take.frame_count()) {
    throw std::invalid_argument(
        fmt::format("{} has only {} frames", note.take(), take.frame_count()));
  }
  if (formats::trimmed(note.text()).empty()) throw std::invalid_argument("a note needs some text");
  if (take.remarks().size() >= kMostRemarksOnATake) {
    throw std::invalid_argument(fmt::format("a take has at most {} remarks", kMostRemarksOnATake));
  }
  v1::Remark remark;
  remark.set_take(note.take());
  remark.set_kind("note");
  remark.set_frame(note.frame());
  remark.set_timecode(formats::timecode_of(take.header(), note.frame()));
  remark.set_author(author_of(within(note.author(), kLongestAuthor, "an author"), access));
  remark.set_text(within(note.text(), kLongestRemark, "a note"));
  remark.set_made_unix_s(unix_seconds());
  take.append({.remarks = {remark}});
  announce(remark);
}

void ControlDesk::circle(const v1::CircleTake& circle, const v1::Access& access) {
  require_take(access, circle.take());
  formats::TakeFile take(existing_take(parts_.takes, circle.take()));
  require_take(access, circle.take(), take.header().started_unix_s);
  take.set_circled(!circle.undo());
  v1::Remark remark;
  remark.set_take(circle.take());
  remark.set_kind(circle.undo() ? "uncircled" : "circled");
  remark.set_author(access.name());
  remark.set_made_unix_s(unix_seconds());
  announce(remark);
}

void ControlDesk::announce(const v1::Remark& remark) {
  {
    const std::scoped_lock lock(mutex_);
    auto& newest = *remarks_.mutable_remarks()->mutable_remarks();
    *newest.Add() = remark;
    if (newest.size() > kNewestRemarks) newest.erase(newest.begin());
    parts_.outlet.post(kRemarksTopic, std::make_shared<Packet>(remarks_.SerializeAsString()));
  }
  const std::string by = remark.author().empty() ? "" : " by " + remark.author();
  const std::string what = remark.timecode().empty()
                               ? ""
                               : fmt::format(" at frame {}: {}", remark.frame(), remark.text());
  spdlog::info("{}: {}", remark.take(), formats::on_one_line(remark.kind() + by + what));
}

void ControlDesk::steer_review(const v1::Steer& steer) {
  if (!steer.character().empty()) parts_.catalog.character(steer.character());
  const std::scoped_lock lock(mutex_);
  Transport steered = review_;
  const std::string& name = steer.has_take() ? steer.take() : review_.state().take();
  if (name.empty() && !steer.has_take()) throw std::invalid_argument("name a take to review");
  std::optional<formats::TakeFile> take;
  if (!name.empty()) take.emplace(existing_take(parts_.takes, name));
  const std::int64_t frames = take ? take->frame_count() : 0;
  const double now_s = platform::steady_seconds();
  steered.steer(steer, now_s);
  if (take) steered.set_length(frames, take->header().rate, now_s);
  review_ = steered;
  parts_.outlet.post(kReviewTopic, review_.packet_at(now_s));
}

void ControlDesk::share(const v1::Share& share, const v1::Access& giver, v1::Answer& answer) const {
  Tokens& tokens = parts_.gate.tokens();
  Scopes& scopes = parts_.gate.scopes();
  within(share.name(), kLongestAuthor, "a name");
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
