#pragma once

#include <deque>

#include "client/desktop/look.hpp"
#include "client/desktop/media/take_media.hpp"
#include "client/desktop/private_server.hpp"
#include "client/desktop/stream_feed.hpp"
#include "sinew/v1/control.pb.h"
#include "sinew/v1/document.pb.h"
#include "sinew/v1/takes.pb.h"

namespace sinew::client {

// A stretch of a take, fetched whole.
struct Excerpt {
  std::string take;
  std::vector<std::pair<std::shared_ptr<const proto::StreamScene>, proto::StreamFrame>> frames;
};

// Throws ConnectionError or StreamError.
Excerpt fetch_excerpt(const proto::ServerLink& server, const v1::Playback& playback,
                      std::size_t first, std::size_t count);

// All that the viewer knows of one server, and all that it asks of it. Only its making waits.
class Session {
 public:
  // Throws ConnectionError if there is no server. With `hold_at_s`, it stops at that time.
  explicit Session(proto::ServerLink server, std::unique_ptr<PrivateServer> own = {},
                   std::optional<double> hold_at_s = {});

  // Its sound goes to the loudspeakers.
  bool is_heard = false;

  // Once for each picture.
  void update();

  const proto::ServerLink& server() const { return server_; }
  const FeedState& feed() const { return state_; }
  Looks& looks() { return looks_; }
  TakeMedia& media() { return media_; }
  const TakeMedia& media() const { return media_; }
  // The time of the take that the poses of a frame show, and so its sound and video.
  double media_time(double frame) const;
  // Of this moment, while the take plays on.
  double present_frame() const;
  // It ends with this session.
  bool has_own_server() const { return own_ != nullptr; }
  bool may(std::string_view right) const;
  // What went wrong last, for a few seconds.
  std::string complaint() const;
  void complain(const std::string& words);

  // Null unless the server has a file open.
  const v1::Document* document() const { return document_ ? &*document_ : nullptr; }
  void change(v1::Change change);
  // All that is to be drawn has come.
  bool is_loaded() const;
  bool is_changing() const { return !changes_.empty() || is_posting_; }

  const v1::TakeList& takes() const { return takes_; }
  // That which is played, with its remarks.
  const v1::TakeInfo& take() const { return take_; }
  const std::vector<std::string>& characters() const { return characters_; }
  void command(const v1::Command& command);

  // With no name, the live capture.
  void play(const std::string& take);
  void join_review();
  bool is_in_review() const { return in_review_; }
  // In a shared review, it steers for everybody.
  void steer(const v1::Steer& steer);
  void seek(double frame);
  std::size_t frame() const { return state_.frame ? state_.frame->stamp.index : 0; }
  // Its number in the file.
  std::int64_t numbered(double frame) const {
    return std::llround(frame) + (document_ ? document_->first_frame() : 0);
  }

 private:
  struct TakeList {
    v1::TakeList takes;
    v1::TakeInfo take;
    v1::CharacterList characters;
  };

  void follow(const std::string& query);
  void tend_document();
  void tend_shelf();
  void tend_commands();
  void tend_media();

  std::unique_ptr<PrivateServer> own_;
  proto::ServerLink server_;
  std::optional<double> hold_at_s_;
  v1::Access access_;
  std::unique_ptr<StreamFeed> feed_;
  FeedState state_;
  Looks looks_;
  TakeMedia media_;
  bool in_review_ = false;
  std::string complaint_;
  Clock::time_point complained_;

  std::optional<v1::Document> document_;
  std::deque<v1::Change> changes_;
  BackgroundTask<v1::Document> document_task_;
  bool is_posting_ = false;
  Clock::time_point document_asked_;

  v1::TakeList takes_;
  v1::TakeInfo take_;
  std::vector<std::string> characters_;
  BackgroundTask<TakeList> take_list_task_;
  Clock::time_point shelf_asked_;
  std::pair<std::string, int> shelf_reason_;

  std::deque<v1::Command> commands_;
  BackgroundTask<v1::Answer> command_task_;
};

}  // namespace sinew::client
