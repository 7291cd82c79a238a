#include "records/stored.hpp"

#include <fmt/format.h>

namespace jobkit::stored {

Json to_json(const std::string& text) {
    Json json = text;
    const auto dumped = [&](Json::error_handler_t on_bad_bytes) { return json.dump(-1, ' ', false, on_bad_bytes); };
    return is_ascii(text) || dumped(Json::error_handler_t::ignore) == dumped(Json::error_handler_t::replace)
               ? json
               : Json(std::vector<unsigned char>(text.begin(), text.end()));
}

void from_json(const Json& json, std::string& text) {
    if (json.is_array()) {
        const auto bytes = json.get<std::vector<unsigned char>>();
        text.assign(bytes.begin(), bytes.end());
    } else {
        text = json.get<std::string>();
    }
}

Status save(const Path& path, int format, Json json) {
    json["format"] = format;
    return write_file(path, json.dump() + "\n");
}

Status load(const Path& path, int format, const std::function<bool(const Json&)>& take) {
    constexpr std::size_t size_limit = 256 << 20;
    const std::string text = TRY(read_file(path, size_limit));
    try {
        const Json json = Json::parse(text);
        if (json.at("format").get<int>() > format) {
            return cannot_run(error(fault::record_corrupt, fmt::format("{} is from a later jobkit", path.string()))
                                  .with_fix("use that one"));
        }
        if (take(json)) {
            return {};
        }
    } catch (const Json::exception& problem) {
        return cannot_run(error(fault::record_corrupt, path.string() + " is damaged").with_evidence(problem.what()));
    }
    return cannot_run(error(fault::record_corrupt, path.string() + " is incomplete"));
}

} // namespace jobkit::stored
