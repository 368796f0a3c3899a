#include "server/net/http.hpp"

#include <fmt/core.h>

#include "formats/text/words.hpp"
#include "platform/text.hpp"

namespace sinew::server {

HttpAnswer answer_or_error(const std::function<HttpAnswer()>& answer) {
  const auto line = [](const std::exception& error) {
    return formats::on_one_line(platform::as_utf8(error.what())) + '\n';
  };
  try {
    return answer();
  } catch (const HttpError& error) {
    return {error.status(), line(error)};
  } catch (const std::invalid_argument& error) {
    return {400, line(error)};
  } catch (const std::exception& error) {
    return {500, line(error)};
  }
}

std::string whole_body(HttpAnswer answer) {
  if (answer.status != 200)
    throw HttpError(answer.status, std::string(formats::trimmed(answer.body)));
  while (answer.more && answer.body.size() < answer.size) {
    const std::string piece = answer.more(answer.body.size());
    if (piece.empty()) throw HttpError(502, "The answer was cut short.");
    answer.body += piece;
  }
  return std::move(answer.body);
}

void require_method(const HttpRequest& request, std::string_view method) {
  if (request.method != method) throw HttpError(405, fmt::format("Use {}.", method));
}

std::optional<double> number_in_query(const HttpRequest& request, std::string_view key,
                                      double least, double most) {
  const std::optional<std::string> text = request.query(key);
  if (!text) return std::nullopt;
  const std::optional<double> number = formats::parse_number(*text);
  if (number && *number >= least && *number <= most) return number;
  throw HttpError(400, fmt::format("{} is a number from {} to {}.", key, least, most));
}

std::optional<bool> flag_in_query(const HttpRequest& request, std::string_view key) {
  const std::optional<std::string> text = request.query(key);
  if (!text) return std::nullopt;
  if (text == "true" || text == "false") return text == "true";
  throw HttpError(400, fmt::format("{} is true or false.", key));
}

std::optional<std::pair<std::size_t, std::size_t>> byte_range_of(std::string_view header,
                                                                 std::size_t size) {
  constexpr std::string_view kUnit = "bytes=";
  const std::size_t dash = header.find('-');
  if (!header.starts_with(kUnit) || dash == std::string_view::npos ||
      header.size() == kUnit.size() + 1 ||
      header.find_first_not_of("0123456789-", kUnit.size()) != std::string_view::npos ||
      header.rfind('-') != dash)
    return std::nullopt;
  const auto within = [&](double bytes) {
    return static_cast<std::size_t>(std::min<double>(bytes, size));
  };
  const std::optional<double> first =
      formats::parse_number(header.substr(kUnit.size(), dash - kUnit.size()));
  const double last = formats::parse_number(header.substr(dash + 1)).value_or(HUGE_VAL);
  return first ? std::pair(within(*first), within(last + 1)) : std::pair(size - within(last), size);
}

bool wants_json(const HttpRequest& request, bool by_default) {
  const std::optional<std::string> format = request.query("format");
  if (!format) return by_default;
  if (format == "json" || format == "protobuf") return format == "json";
  throw HttpError(400, "The format is json or protobuf.");
}

}  // namespace sinew::server
