#include <gmock/gmock.h>

#include "dynamics/force_plates.hpp"
#include "formats/c3d/extras.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {
namespace {

// A plate in a lab with Z up, in millimetres, with its middle at (1000, 2000, 0). Its X is the
// lab's Y, its Y the lab's X and its Z down. In its second frame it has these values.
MarkerFile plate_file(double type, const std::vector<double>& origin,
                      const std::vector<double>& values) {
  c3d::Extras extras{.analog_channels = values.size(), .analog_samples = 1};
  c3d::Parameters& parameters = extras.parameters;
  parameters.set_word("force_platform:used", 1);
  parameters.set_words("force_platform:type", {type});
  parameters.set_floats("force_platform:corners",
                        {1300, 2200, 0, 1300, 1800, 0, 700, 1800, 0, 700, 2200, 0});
  parameters.set_floats("force_platform:origin", origin);
  parameters.set_words("force_platform:channel", {1, 2, 3, 4, 5, 6, 7, 8});
  parameters.set_floats("analog:scale", std::vector(values.size(), 0.25));
  parameters.set_words("analog:offset", std::vector(values.size(), 65536.0 - 100));
  parameters.set_float("analog:gen_scale", 2);
  std::vector<double> matrix(36);
  for (int i = 0; i < 6; ++i) matrix[7 * i] = 2;
  matrix[6] = 1;
  parameters.set_floats("force_platform:cal_matrix", matrix);
  extras.analog.assign(values.size(), -100);
  for (const double value : values) extras.analog.push_back(static_cast<float>(2 * value - 100));
  return {.take = {.rate = 100, .frame_count = 2}, .extras = std::make_shared<c3d::Extras>(extras)};
}

TEST(ForcePlates, OfEveryTypeGiveTheSameReaction) {
  // (10, 20, -600) N at (50, -100) mm on the plate, which is 40 mm above the sensors.
  const double mx = 60000 + 40 * 20;
  const double my = 30000 - 40 * 10;
  const double mz = 50 * 20 + 100 * 10;
  const auto corner = [&](double x, double y) { return -150 + y * mx / 800 - x * my / 400; };
  for (const MarkerFile& file :
       {plate_file(1, {0, 0, 0}, {10, 20, -600, 50, -100, 0}),
        plate_file(2, {0, 0, -40}, {10, 20, -600, mx, my, mz}),
        plate_file(2, {0, 0, 40}, {-10, -20, 600, -mx, -my, -mz}),
        plate_file(3, {100, 200, -40},
                   {5, 5, 10 + mz / 200, 10 - mz / 200, corner(1, 1), corner(-1, 1), corner(-1, -1),
                    corner(1, -1)}),
        plate_file(4, {0, 0, -40}, {0, 10, -300, mx / 2, my / 2, mz / 2})}) {
    const Wrench reaction = read_force_plates(file, UpAxis::kPlusZ).plates.at(0).reactions[1];
    const Quat lab_from_world = world_from_file(UpAxis::kPlusZ).conjugate();
    const Vec3 centre = reaction.centre_of_pressure(0);
    EXPECT_LT((lab_from_world * reaction.force - Vec3(20, 10, 600)).norm(), 1e-3);
    EXPECT_LT((lab_from_world * centre - Vec3(0.9, 2.05, 0)).norm(), 1e-6);
    EXPECT_LT(reaction.moment_about(centre).norm(), 1e-3);
  }
}

TEST(ForcePlates, AMomentsLabelCountsWhereTheLoadBearsItOut) {
  for (const double per_mm : {1.0, 0.001}) {
    MarkerFile file = plate_file(2, {0, 0, 0}, {0, 0, -600, 60000 * per_mm, 30000 * per_mm, 0});
    c3d::Extras extras = *file.extras;
    extras.parameters.set_texts("analog:units", {"N", "N", "N", "N.m", "N.m", "N.m"});
    file.extras = std::make_shared<c3d::Extras>(extras);
    const Wrench reaction = read_force_plates(file, UpAxis::kPlusZ).plates.at(0).reactions[1];
    EXPECT_LT((reaction.centre_of_pressure(0) - Vec3(0.9, 0, -2.05)).norm(), 1e-6) << per_mm;
  }
}

TEST(ForcePlates, ThatCannotBeReadAreLeftOutWithTheReason) {
  const auto doubt = [](const MarkerFile& file, UpAxis up = UpAxis::kPlusZ) {
    return read_force_plates(file, up).doubts.at(0);
  };
  const std::vector<double> six(6);
  EXPECT_THAT(doubt(plate_file(7, {0, 0, 0}, six)), testing::HasSubstr("of type 7"));
  EXPECT_THAT(doubt(plate_file(3, {0, 0, 0}, six)), testing::HasSubstr("no analog channel 7"));
  EXPECT_THAT(doubt(plate_file(2, {0}, six)), testing::HasSubstr("lacks its origin"));
  EXPECT_THAT(doubt(plate_file(2, {0, 0, 0}, six), UpAxis::kPlusX),
              testing::HasSubstr("on a floor"));
}

}  // namespace
}  // namespace sinew::test
