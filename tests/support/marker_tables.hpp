#pragma once

#include <map>
#include <string>

#include "tests/support/namespaces.hpp"

namespace sinew::test {

// Each has the marker A at (1, 2, 3) mm and then missing, and B at (4.5, 5, 6) mm.
inline const std::map<std::string, std::string> marker_tables{
    {"nexus",
     "Devices\n1000\n\nTrajectories\n50\n,,A,,,B,,\nFrame,Sub "
     "Frame,X,Y,Z,X,Y,Z\n,,mm,mm,mm,mm,mm,mm\n"
     "7,0,1,2,3,4.5,5,6\n8,0,,,,4.5,5,6\n"},
    {"motive",
     "Format Version,1.23,Export Frame Rate,50,Length Units,Millimeters\n\n"
     ",,Bone,Bone,Bone,Marker,Marker,Marker,Marker,Marker,Marker\n,,Hip,Hip,Hip,A,A,A,B,B,B\n"
     ",,1,1,1,2,2,2,3,3,3\nFrame,Time,X,Y,Z,X,Y,Z,X,Y,Z\n7,0,9,9,9,1,2,3,4.5,5,6\n8,0.02,9,9,9,,,,"
     "4.5,5,6\n"},
    {"qualisys",
     "NO_OF_FRAMES,2\nFREQUENCY,50\nDATA_INCLUDED,3D\nMARKER_NAMES,A,B\n1,2,3,4.5,5,6\n0,0,0,4.5,5,"
     "6\n"},
    {"csv",
     "Frame,Time,A X (mm),A Y (mm),A Z (mm),B X (mm),B Y (mm),B Z "
     "(mm)\n7,0,1,2,3,4.5,5,6\n8,0.02,,,,4.5,5,6\n"}};

}  // namespace sinew::test
