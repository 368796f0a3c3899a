#pragma once

#include <functional>
#include <string>
#include <string_view>

// The fields of an encoded message, for passing it on many times faster than by parsing it.
namespace sinew::proto {

struct EncodedField {
  int number = 0;
  // With its tag.
  std::string_view whole;
  // Of a message or a text; empty for a number.
  std::string_view contents;
};

// False if the bytes are no message. What is inside a field is not checked.
bool for_each_field(std::string_view message,
                    const std::function<void(const EncodedField&)>& visit);

// Of a field that holds a message.
void append_field(std::string& message, int number, std::string_view contents);

}  // namespace sinew::proto
