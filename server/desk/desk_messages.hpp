#pragma once

#include <span>

#include "core/camera/camera.hpp"
#include "core/text/notice.hpp"
#include "platform/text.hpp"
#include "sinew/v1/desk.pb.h"

namespace sinew::server {

inline void fill_notice(const Notice& notice, v1::Notice& message) {
  message.set_kind(notice.kind);
  message.set_subject(platform::as_utf8(notice.subject));
  message.set_text(platform::as_utf8(notice.text));
  message.set_is_info(notice.severity == Severity::kInfo);
}

inline void fill_masks(std::span<const PixelBox> boxes,
                       google::protobuf::RepeatedPtrField<v1::MaskBox>& messages) {
  for (const PixelBox& box : boxes) {
    v1::MaskBox& message = *messages.Add();
    message.set_x_px(box.x);
    message.set_y_px(box.y);
    message.set_width_px(box.width);
    message.set_height_px(box.height);
  }
}

}  // namespace sinew::server
