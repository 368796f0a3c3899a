#include "server/document/work.hpp"

#include "formats/output/run_files.hpp"
#include "formats/text/toml_file.hpp"
#include "pipeline/export/output_names.hpp"
#include "pipeline/load_character.hpp"
#include "server/uploads/delivery.hpp"
#include "sim/characters.hpp"

namespace sinew::server {

WornCharacter::WornCharacter(CharacterCatalog& catalog, const std::string& name,
                             const std::filesystem::path& source)
    : source_(catalog.source_of(name.empty() ? std::string(sim::kBuiltInCharacters[0]) : name)),
      bone_file_(pipeline::bones_beside(source_, source)),
      shown_(catalog.load(source_, pipeline::if_there(bone_file_))),
      route_(catalog.route_of(*shown_)),
      profile_(shown_->profile) {}

void WornCharacter::set_profiles(const pipeline::edits::DraftProfiles& profiles) {
  profile_ = profiles.contains(bone_file_) ? profiles.at(bone_file_) : shown_->profile;
}

pipeline::RecipeHooks WornCharacter::hooks(bool for_export) const {
  const auto file = [*this, for_export](const std::string& /*name*/) {
    auto worn = std::make_shared<formats::CharacterFile>(
        for_export ? pipeline::load_character(source_, pipeline::if_there(bone_file_))
                   : formats::CharacterFile{.character = *shown_});
    worn->character.profile = profile_;
    return worn;
  };
  return {.character = file, .keeps_steps = !for_export};
}

std::optional<pipeline::NumberedRange> range_of(const v1::Export& asked, std::int64_t first_frame) {
  if (!asked.has_first_frame() || !asked.has_last_frame()) return std::nullopt;
  return pipeline::NumberedRange{first_frame + asked.first_frame(),
                                 first_frame + asked.last_frame()};
}

std::vector<std::string> export_recipe(pipeline::Recipe recipe, const v1::Export& asked,
                                       std::int64_t first_frame, pipeline::ExportHooks hooks) {
  pipeline::ClipExport settings = export_of(asked.delivery(), asked.path(), recipe);
  settings.replaces = asked.replace();
  settings.clip_name = std::filesystem::path(asked.path()).stem();
  if (pipeline::has_actor_field(settings.clip_name)) settings.clip_name.clear();
  recipe.range = range_of(asked, first_frame);
  recipe.physics = false;
  return pipeline::export_clips(std::move(recipe), settings, std::move(hooks)).outputs;
}

std::string relative_name(const std::filesystem::path& path,
                          const std::filesystem::path& saved_in) {
  return formats::toml_string(
      absolute(path)
          .lexically_normal()
          .lexically_proximate(absolute(saved_in).lexically_normal().parent_path())
          .string());
}

}  // namespace sinew::server
