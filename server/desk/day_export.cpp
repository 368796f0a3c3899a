#include "server/desk/day_export.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "formats/file.hpp"
#include "formats/paths.hpp"
#include "formats/take/take_contents.hpp"
#include "formats/take/take_file.hpp"
#include "formats/text/toml_file.hpp"
#include "platform/glib/child_process.hpp"
#include "platform/text.hpp"
#include "platform/this_process.hpp"
#include "server/desk/kept_files.hpp"
#include "server/net/http.hpp"

namespace sinew::server {
namespace {

constexpr const char* kDeliveryFolder = "delivery";

bool run_sinew(std::vector<std::string> words, const std::stop_token& stop) {
  words.insert(words.begin(), platform::install_prefix() / "bin/sinew");
  platform::ChildProcess process(words, platform::ChildProcess::Streams::kPiped);
  const std::stop_callback ending(stop, [&] { process.kill(); });
  while (process.read_line()) continue;
  process.wait();
  return process.state() == platform::ChildProcess::State::kSucceeded;
}

}  // namespace

void DayExporter::start(const v1::ExportDay& order, const std::string& recording) {
  if (takes_.empty()) throw HttpError(409, "this server has no folder of takes");
  if (std::ranges::count(std::array{"", "fbx", "glb", "bvh"}, order.format()) == 0)
    throw std::invalid_argument("the format is fbx, glb or bvh");
  if (!order.character().empty()) catalog_.character(order.character());
  std::vector<std::filesystem::path> takes = formats::takes_in(takes_);
  std::erase_if(takes, [&](const std::filesystem::path& take) {
    try {
      return take.stem() == recording ||
             (order.only_circled() && !formats::TakeFile(take).info().circled());
    } catch (const formats::FileError&) {
      // It is kept, so that its trouble is told.
      return false;
    }
  });
  if (takes.empty())
    throw std::invalid_argument(order.only_circled() ? "no take is circled"
                                                     : "there is no take yet");
  const std::scoped_lock lock(mutex_);
  if (state_ && state_->running()) throw HttpError(409, "the day is being exported already");
  state_.emplace().set_running(true);
  state_->set_takes(takes.size());
  state_->set_folder(platform::as_utf8((takes_ / kDeliveryFolder).string()));
  thread_ =
      std::jthread([this, takes, order](const std::stop_token& stop) { run(takes, order, stop); });
}

std::optional<v1::DayExport> DayExporter::state() const {
  const std::scoped_lock lock(mutex_);
  return state_;
}

void DayExporter::add_trouble(const std::string& take, const std::string& text) {
  if (text.empty()) return;
  const std::scoped_lock lock(mutex_);
  v1::Notice& notice = *state_->add_troubles();
  notice.set_kind("export_trouble");
  notice.set_subject(platform::as_utf8(take));
  notice.set_text(platform::as_utf8(text));
}

// As a batch file names them.
std::vector<std::string> DayExporter::characters_of(const std::filesystem::path& take,
                                                    const v1::ExportDay& order) {
  const auto source_of = [&](const std::string& name) {
    if (!catalog_.has(name))
      throw std::runtime_error("the server no longer has its character " + name +
                               "; load that, or choose another");
    const std::filesystem::path source = catalog_.source_of(name);
    return (formats::is_there(source) ? absolute(source) : source).string();
  };
  if (!order.character().empty()) return {formats::toml_string(source_of(order.character()))};
  const formats::TakeFile file(take);
  const std::vector<std::int64_t> casts = file.cast_frames();
  const v1::Scene scene = casts.empty() ? v1::Scene() : file.scene(casts.back());
  if (scene.actors().empty()) throw std::runtime_error("nobody was tracked in it");
  std::vector<std::string> characters;
  for (const v1::Actor& actor : scene.actors()) {
    const std::string& route = actor.character_file();
    const std::string source =
        source_of(platform::percent_decoded(route.substr(route.rfind('/') + 1)));
    characters.push_back(formats::toml_string(
        characters.empty() ? source : fmt::format("{}={}", actor.name(), source)));
  }
  return characters;
}

std::string DayExporter::deliver(const std::filesystem::path& take, const v1::ExportDay& order,
                                 const std::stop_token& stop) {
  const std::filesystem::path folder = takes_ / kDeliveryFolder;
  const std::filesystem::path markers = folder / take.filename().replace_extension(".c3d");
  const std::filesystem::path batch =
      folder / ".batches" / take.filename().replace_extension(".toml");
  const std::filesystem::path report = std::filesystem::path(batch).replace_extension(".json");
  std::filesystem::create_directories(batch.parent_path());
  std::error_code absent;
  if (last_write_time(markers, absent) < last_write_time(take) &&
      !run_sinew({"convert", take, markers, "--no-media"}, stop))
    add_trouble(take.stem(), "its C3D could not be written; the server's log says why");
  replace_file(
      batch,
      fmt::format(
          "version = 1\n\n[[clip]]\ntake = {}\noutput = \"../{{take}}.{}\"\ncharacter = [{}]\n",
          formats::toml_string("../../" + take.filename().string()),
          order.format().empty() ? "fbx" : order.format(),
          fmt::join(characters_of(take, order), ", ")));
  remove(report);
  const bool is_done = run_sinew({"batch", batch, "--report", report}, stop);
  if (!formats::is_there(report))
    throw std::runtime_error("it could not be delivered; the server's log says why");
  const nlohmann::json row =
      nlohmann::json::parse(formats::read_file(report, 64U << 20U)).at("takes").at(0);
  if (!is_done) throw std::runtime_error(row.at("error").get<std::string>());
  return row.at("verdict") == "doubtful" ? "it is delivered, but doubtful; open it to see where"
                                         : "";
}

void DayExporter::run(const std::vector<std::filesystem::path>& takes, const v1::ExportDay& order,
                      const std::stop_token& stop) {
  platform::lower_priority(19);
  const auto attempt = [&](const std::string& name, const std::function<std::string()>& work) {
    try {
      add_trouble(name, work());
    } catch (const std::exception& error) {
      add_trouble(name, error.what());
    }
  };
  for (const std::filesystem::path& take : takes) {
    if (stop.stop_requested()) return;
    attempt(take.stem(), [&] { return deliver(take, order, stop); });
    const std::scoped_lock lock(mutex_);
    state_->set_takes_done(state_->takes_done() + 1);
  }
  attempt("notes.csv", [&] {
    // Excel takes a file without this mark for Latin-1.
    replace_file(takes_ / kDeliveryFolder / "notes.csv",
                 "\xEF\xBB\xBF" + formats::remarks_as_csv(takes));
    return "";
  });
  const std::scoped_lock lock(mutex_);
  state_->set_running(false);
}

}  // namespace sinew::server
