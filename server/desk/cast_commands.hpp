#pragma once

#include "server/desk/setup_store.hpp"
#include "sinew/v1/desk.pb.h"

namespace sinew::server {

// The desk's commands for actors and props. Those that give a string give a warning, or nothing.
class CastCommands {
 public:
  // Files go into actors/ and props/ in the folder, which is empty if there is none.
  CastCommands(SetupStore& store, CharacterChanges& character_changes, ShootMemory& memory,
               NoticeBoard& board, std::filesystem::path folder)
      : store_(store),
        character_changes_(character_changes),
        memory_(memory),
        board_(board),
        folder_(std::move(folder)) {}

  void describe(v1::DeskCast& cast) const;

  std::string save_actor(const v1::SaveActor& command);
  void load_actor(const std::string& name);
  void remove_actor(const std::string& name);
  void track_strangers(bool on);

  std::string make_prop(const v1::MakeProp& command);
  void load_prop(const std::string& name);
  void remove_prop(const std::string& name);

 private:
  // Empty if they can be changed.
  std::string why_props_are_fixed() const;
  std::string why_actors_are_fixed() const;
  // The present one. Throws an HttpError if there is a reason.
  pipeline::LiveSetup setup_unless(const std::string& reason) const;
  // Remembers one who has joined the cast from a file, or left it.
  void remember(std::vector<std::string> Remembered::* list, const std::string& name, bool is_in);
  // True if it was only remembered, having been missed at the start.
  bool forget_missing(std::vector<std::string> Remembered::* list, const std::string& name);

  SetupStore& store_;
  CharacterChanges& character_changes_;
  ShootMemory& memory_;
  NoticeBoard& board_;
  std::filesystem::path folder_;
};

}  // namespace sinew::server
