#pragma once

#include <fmt/core.h>

#include <string>

#include "formats/template_file.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {

// human_skeleton() as an ASCII FBX file: in centimetres with Z up, with a quad on the hips, an
// embedded image and a take. If `pivots`, its joints have every rotation order, pivots and
// post-rotations, which not every importer reads.
inline std::string maya_rig(bool pivots) {
  const Skeleton& figure = human_skeleton();
  std::string objects;
  std::string links;
  const auto vector = [&](const char* key, const char* type, const Vec3& v) {
    objects +=
        fmt::format("P: \"{}\", \"{}\", \"\", \"A\",{},{},{}\n", key, type, v.x(), v.y(), v.z());
  };
  for (JointIndex j = 0; j < figure.size(); ++j) {
    const Vec3 pivot = pivots ? Vec3(1, -2, 0.5) : Vec3::Zero();
    // The angles undo the pre-rotation, so every joint has its parent's axes.
    const double rotation = j == 0 ? 0 : 10.0 * static_cast<double>(j % 8);
    objects += fmt::format(
        "Model: {}, \"Model::rig:{}\", \"LimbNode\" {{\nVersion: 232\nProperties70:  {{\n"
        "P: \"RotationActive\", \"bool\", \"\", \"\",1\nP: \"RotationOrder\", \"enum\", \"\", "
        "\"\",{}\n"
        "P: \"note\", \"KString\", \"\", \"U\", \"a &quot;b&quot;; c\"\n",
        5'000'000'000 + j, figure[j].name, pivots ? j % 6 : 0);
    const Vec3 at = 100 * figure[j].offset;
    vector("Lcl Translation", "Lcl Translation", j == 0 ? Vec3(at.x(), -at.z(), at.y()) : at);
    vector("PreRotation", "Vector3D", {j == 0 ? 90 : rotation, 0, 0});
    vector("Lcl Rotation", "Lcl Rotation", {(pivots ? 20 : 0) - rotation, 0, 0});
    if (pivots) {
      vector("PostRotation", "Vector3D", {20, 0, 0});
      vector("RotationPivot", "Vector3D", j == 0 ? Vec3::Zero() : pivot);
    }
    objects += "}\nShading: Y\nCulling: \"CullingOff\"\n}\n";
    links += fmt::format("C: \"OO\",{},{}\n", 5'000'000'000 + j,
                         j == 0 ? 0 : 5'000'000'000 + figure[j].parent);
  }
  return fmt::format(R"(; FBX 7.4.0 project file
FBXHeaderExtension:  {{
	FBXHeaderVersion: 1003
	FBXVersion: 7400
}}
GlobalSettings:  {{
	Version: 1000
	Properties70:  {{
		P: "UpAxis", "int", "Integer", "",2
		P: "UpAxisSign", "int", "Integer", "",1
		P: "FrontAxis", "int", "Integer", "",1
		P: "FrontAxisSign", "int", "Integer", "",-1
		P: "CoordAxis", "int", "Integer", "",0
		P: "CoordAxisSign", "int", "Integer", "",1
		P: "UnitScaleFactor", "double", "Number", "",1
	}}
}}
Objects:  {{
{}	Model: 1, "Model::Buckle", "Mesh" {{
		Version: 232
	}}
	Geometry: 2, "Geometry::", "Mesh" {{
		Vertices: *12 {{
			a: 0,0,10,5,0,10,5,5,
1e1,0,5,10
		}}
		PolygonVertexIndex: *4 {{
			a: 0,1,2,-4
		}}
	}}
	Video: 3, "Video::logo", "Clip" {{
		RelativeFilename: "logo.png"
		Content: ,
 "aGVs",
 "bG8="
	}}
	AnimationStack: 4, "AnimStack::Old", "" {{
	}}
}}
Connections:  {{
	;Model::Buckle, Model::Hips
{}	C: "OO",1,5000000000
	C: "OO",2,1
}}
)",
                     objects, links);
}

}  // namespace sinew::test
