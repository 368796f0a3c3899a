#pragma once

#include <array>
#include <string_view>

#include "server/net/http.hpp"
#include "sinew/v1/control.pb.h"

// What the holder of a token may do.
namespace sinew::server {

inline constexpr std::string_view kAccessRoute = "/v1/access";
inline constexpr const char* kWatchRight = "watch";
inline constexpr const char* kReviewRight = "review";
inline constexpr const char* kOperateRight = "operate";
inline constexpr const char* kCameraRight = "camera";
inline constexpr std::array<std::string_view, 4> kRights{kWatchRight, kReviewRight, kOperateRight,
                                                         kCameraRight};

double unix_seconds();

v1::Access full_access();

bool has_right(const v1::Access& access, std::string_view right);
bool covers_take(const v1::Access& access, std::string_view take);
// The present name of a take that the token was given under this one; else the same name.
std::string present_name(const v1::Access& access, const std::string& take);
bool has_expired(const v1::Access& access);

// These throw an HttpError of 403.
void require_right(const v1::Access& access, std::string_view right);
void require_take(const v1::Access& access, std::string_view take);
// For a take that has been opened, as another may have got its name since the token was checked.
void require_take(const v1::Access& access, std::string_view take, double started_unix_s);
void require_live(const v1::Access& access);

// A link that shows what the token is for: the live capture, or else its first take.
std::string link_to(std::string_view server_url, const std::string& token,
                    const v1::Access& access);

// A message as JSON, or in binary if the request asks for that.
HttpAnswer answer_with(const google::protobuf::Message& message, const HttpRequest& request);

}  // namespace sinew::server
