#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "tests/support/namespaces.hpp"

namespace sinew {

// All that has been measured, by name, and the limits that it is held to.
class Figures {
 public:
  // The take or seed that the following values are of.
  void begin_case(std::string name) { case_ = std::move(name); }
  // Less is better for an error, and more for a score.
  void add_error(const std::string& name, double value) { add(name, value, 1); }
  void add_score(const std::string& name, double value) { add(name, value, -1); }

  // Prints a table. False if a figure is worse than its limit, or has none.
  bool report(const std::filesystem::path& limits) const;

 private:
  struct Figure {
    std::string name;
    // Times this, more is worse. The values are kept so.
    double sign = 1;
    std::vector<double> values;
    double worst = 0;
    std::string worst_case;
  };

  void add(const std::string& name, double value, double sign);

  std::vector<Figure> figures_;
  std::string case_;
};

void measure_simulations(Figures& figures);
void measure_cameras(Figures& figures);
// Of the folders takes/ and field/ there.
void measure_real_takes(const std::filesystem::path& data, Figures& figures);
// Of the folder bvh/.
void measure_real_motions(const std::filesystem::path& data, Figures& figures);
// Of a fast real take, as videos from cheap cameras.
void measure_videos(const std::filesystem::path& data, Figures& figures);

}  // namespace sinew
