#include "report/cameras/calibration_report.hpp"

#include <fmt/format.h>

#include "core/math/rotation.hpp"
#include "core/math/statistics.hpp"
#include "formats/text/words.hpp"

namespace sinew::report {
namespace {

constexpr double kVolumePanel = 480;

// One view of a Y-up volume, along one of its axes.
class VolumePanel {
 public:
  VolumePanel(const Eigen::AlignedBox3d& bounds, double left, int down_axis, double down_sign)
      : middle_(bounds.center()),
        scale_((kVolumePanel - 110) / std::max(bounds.sizes().maxCoeff(), 1e-3)),
        left_(left),
        down_axis_(down_axis),
        down_sign_(down_sign) {}

  Vec2 at(const Vec3& point) const {
    const Vec3 offset = scale_ * (point - middle_);
    return Vec2(left_ + offset.x(), down_sign_ * offset[down_axis_]) +
           Vec2::Constant(kVolumePanel / 2);
  }

  std::string draw(const char* title, const Rig& rig, std::span<const Vec3> points) const {
    const double step_m = std::pow(10, std::floor(std::log10(150 / scale_)));
    std::string svg = fmt::format(
        R"(<rect x="{0}" width="{1}" height="{1}" fill="none" stroke="#e4e7ec"/>)"
        R"(<text x="{2}" y="16">{3}</text><path d="M{2} {4}h{5:.1f}" stroke="#475467"/>)"
        R"(<text x="{2}" y="{6}">{7:g} m</text>)",
        left_, kVolumePanel, left_ + 8, title, kVolumePanel - 8, step_m * scale_, kVolumePanel - 13,
        step_m);
    const Vec2 origin = at(Vec3::Zero());
    svg += fmt::format(R"(<path d="M{} {:.1f}h{}M{:.1f} 0v{}" stroke="#d0d5dd"/>)", left_,
                       origin.y(), kVolumePanel, origin.x(), kVolumePanel);
    svg += R"(<path stroke="#1570ef" stroke-width="3" stroke-linecap="round" opacity=".6" d=")";
    for (const Vec3& point : points) {
      svg += fmt::format("M{:.0f} {:.0f}h0", at(point).x(), at(point).y());
    }
    svg += "\"/>";
    for (const Camera& camera : rig.cameras) svg += draw_camera(camera);
    return svg;
  }

 private:
  // A pyramid with the camera's angles of view.
  std::string draw_camera(const Camera& camera) const {
    const Vec2 eye = at(camera.position());
    const Vec2 half =
        Vec2(camera.lens.width, camera.lens.height).cwiseQuotient(2 * camera.lens.focal);
    std::string edges;
    std::string rim;
    for (const auto& [x, y] : {std::pair{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}) {
      const Vec3 local = Vec3(x * half.x(), y * half.y(), 1).normalized() * 34 / scale_;
      const Vec2 end = at(camera.camera_from_world.inverse() * local);
      edges += fmt::format("M{:.1f} {:.1f}L{:.1f} {:.1f}", eye.x(), eye.y(), end.x(), end.y());
      rim += fmt::format("{}{:.1f} {:.1f}", rim.empty() ? 'M' : 'L', end.x(), end.y());
    }
    return fmt::format(R"(<path d="{}{}Z" fill="none" stroke="#e04f16"/>)"
                       R"(<text x="{:.1f}" y="{:.1f}" text-anchor="middle">{}</text>)",
                       edges, rim, eye.x(), eye.y() + (eye.y() > kVolumePanel / 2 ? 14 : -6),
                       escape_html(camera.name));
  }

  Vec3 middle_;
  // Pixels a metre.
  double scale_;
  double left_;
  int down_axis_;
  double down_sign_;
};

void add_error_figures(const calibration::PixelErrors& errors, Json& figures) {
  figures["median_px"] = errors.median_px;
  figures["rms_px"] = errors.rms_px;
  figures["p95_px"] = errors.p95_px;
  figures["outlier_share"] = errors.outlier_share;
}

Json posed_camera_figures(const calibration::PoseResult& result, std::size_t i) {
  const calibration::CameraFigures& camera = result.cameras[i];
  Json figures{{"name", result.rig.cameras[i].name},
               {"images", camera.images},
               {"views", camera.views},
               {"coverage", camera.coverage.share()}};
  if (!result.measures) return figures;
  add_error_figures(result.measures->cameras[i], figures);
  figures["time_offset_ms"] = 1e3 * camera.clock.offset_s;
  figures["drift_ppm"] = 1e6 * camera.clock.drift;
  if (camera.uncertainty_m) {
    figures["uncertainty_mm"] = 1e3 * *camera.uncertainty_m;
    figures["focal_change"] = camera.focal_change;
  }
  return figures;
}

Json finding_figures(const std::vector<Notice>& notices) {
  Json list = Json::array();
  for (const Notice& notice : notices) {
    list.push_back({{"kind", notice.kind}, {"camera", notice.subject}, {"text", notice.text}});
  }
  return list;
}

}  // namespace

ReportSection volume_section(const Rig& rig, std::span<const Vec3> points) {
  const Rig upright = to_y_up(rig);
  const Quat rotation = world_from_file(up_axis_of(rig));
  Eigen::AlignedBox3d bounds(Vec3::Zero().eval());
  for (const Camera& camera : upright.cameras) bounds.extend(camera.position());
  std::vector<Vec3> shown;
  for (const std::size_t i : spaced_indices(points.size(), 1500)) {
    bounds.extend(shown.emplace_back(rotation * points[i]));
  }
  return {"The volume",
          fmt::format(R"(<svg viewBox="0 0 980 {}" width="980">{}{}</svg>)", kVolumePanel,
                      VolumePanel(bounds, 0, 2, 1).draw("From above", upright, shown),
                      VolumePanel(bounds, 499, 1, -1).draw("From the front", upright, shown))};
}

ReportSection coverage_section(const Rig& rig, std::span<const calibration::Coverage> coverages) {
  using calibration::Coverage;
  std::string html;
  for (std::size_t camera = 0; camera < coverages.size(); ++camera) {
    html += fmt::format(R"(<svg viewBox="0 0 122 102" width="122"><text y="12">{}, {:.0f}%</text>)",
                        escape_html(rig.cameras[camera].name), 100 * coverages[camera].share());
    for (int cell = 0; cell < calibration::Coverage::kColumns * calibration::Coverage::kRows;
         ++cell) {
      html += fmt::format(R"(<path d="M{} {}h8v8h-8z" fill="{}"/>)",
                          9 * (cell % calibration::Coverage::kColumns),
                          18 + 9 * (cell / calibration::Coverage::kColumns),
                          coverages[camera].cells[cell] ? "#1570ef" : "#e4e7ec");
    }
    html += "</svg>";
  }
  return {"Coverage of each image", html};
}

Json lens_figures(const std::string& name, const calibration::LensResult& result) {
  return {{"name", name},
          {"images", result.images},
          {"views", result.views},
          {"fitted_views", result.fitted_views},
          {"focal_px", result.lens.focal.x()},
          {"focal_uncertainty", result.focal_uncertainty},
          {"rms_px", result.errors.rms_px},
          {"held_out_rms_px", result.held_out.rms_px},
          {"coverage", result.coverage.share()},
          {"tilt_deg", degrees(result.tilt_rad)}};
}

Json pose_figures(const std::filesystem::path& rig, const std::string& target,
                  const calibration::PoseResult& result) {
  Json figures{{"rig", rig.string()}, {"target", target}};
  if (result.measures) {
    figures["fitted_samples"] = result.fitted_moments;
    figures["held_out_samples"] = result.measures->moments;
    figures["lenses_refined"] = result.lenses_refined;
    add_error_figures(result.measures->errors, figures);
    figures["lengths"] = Json::array();
    for (const calibration::LengthFigures& length : result.measures->lengths) {
      figures["lengths"].push_back({{"name", length.name},
                                    {"stated_mm", 1e3 * length.stated_m},
                                    {"median_mm", 1e3 * length.median_m},
                                    {"median_error_mm", 1e3 * length.error_m},
                                    {"p95_error_mm", 1e3 * length.p95_error_m}});
    }
  }
  for (std::size_t i = 0; i < result.cameras.size(); ++i) {
    figures["cameras"].push_back(posed_camera_figures(result, i));
  }
  return figures;
}

std::vector<std::string> sentences_of(const std::vector<Notice>& notices) {
  std::vector<std::string> sentences;
  std::vector<std::string> said;
  for (const Notice& notice : notices) {
    if (std::ranges::count(said, notice.text) > 0) continue;
    said.push_back(notice.text);
    std::vector<std::string> names;
    for (const Notice& other : notices) {
      if (other.text == notice.text) names.push_back(formats::on_one_line(other.subject));
    }
    const std::string whom = fmt::format("{} {}: ", names.size() > 1 ? "each of cameras" : "camera",
                                         fmt::join(names, ", "));
    sentences.push_back((notice.subject.empty() ? "" : whom) + notice.text);
  }
  return sentences;
}

void write_calibration_report(const std::filesystem::path& path, CalibrateOutcome outcome) {
  const calibration::Verdict& verdict = outcome.verdict;
  outcome.figures["refusals"] = finding_figures(verdict.refusals);
  outcome.figures["warnings"] = finding_figures(verdict.warnings);
  outcome.figures["verdict"] = verdict.word();
  ReportSection last{std::string("Verdict: ") + verdict.word()};
  for (const std::string& sentence :
       sentences_of(verdict.refused() ? verdict.refusals : verdict.warnings)) {
    last.html += "<p>" + escape_html(sentence) + "</p>";
  }
  outcome.sections.push_back(last);
  write_report(path, outcome.title, outcome.figures, outcome.sections);
}

}  // namespace sinew::report
