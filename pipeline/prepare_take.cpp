#include "pipeline/prepare_take.hpp"

#include "formats/corrections.hpp"
#include "formats/paths.hpp"
#include "pipeline/take_props.hpp"

namespace sinew {

Take prepare_take(const std::filesystem::path& path, const PrepareOptions& options) {
  const auto clean = [&](MarkerFile& file) {
    const CleanedTake cleaned =
        clean_take(file, path, {.corrections = options.corrections, .take = options.take});
    if (options.on_cleaned) options.on_cleaned(cleaned, file.take);
  };
  MarkerFile file = read_marker_file(path);
  TakeOptions loading = options.take;
  if (options.clean || !options.corrections.empty() || is_there(corrections_beside(path))) {
    // Points without names are cleaned once they have them, so that props keep theirs.
    if (is_labelled(file.take)) {
      clean(file);
    } else {
      loading.after_labelling = clean;
    }
  }
  return load_take_with_props(std::move(file), path, loading, options.props);
}

}  // namespace sinew
