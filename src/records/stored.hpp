// Structures to and from JSON files. A function `describe(visit, value)` names the members once, for both directions.
#pragma once

#include "base/ranges.hpp"
#include "sys/files.hpp"

#include <nlohmann/json.hpp>

namespace jobkit::stored {

using Json = nlohmann::json;

/// JSON has only Unicode. Other text becomes a list of its bytes, so that no argument or path is changed.
Json to_json(const std::string& text);
void from_json(const Json& json, std::string& text);

template <typename T>
concept Optional = requires(T value) {
    value.has_value();
};

template <typename T>
concept Pair = requires(T value) {
    value.second;
};

template <typename T>
Json write(const T& value) {
    if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, Path>) {
        return to_json(value);
    } else if constexpr (std::is_same_v<T, Indices>) {
        return ranges_text(value);
    } else if constexpr (std::is_same_v<T, Seconds>) {
        return value.count();
    } else if constexpr (std::is_arithmetic_v<T>) {
        return value;
    } else if constexpr (Optional<T>) {
        return value ? write(*value) : Json();
    } else if constexpr (Pair<T>) {
        return Json::array({write(value.first), write(value.second)});
    } else if constexpr (std::ranges::range<T>) {
        Json list = Json::array();
        for (const auto& item : value) {
            list.push_back(write(item));
        }
        return list;
    } else {
        Json object = Json::object();
        const auto add = [&](const char* key, const auto& member) {
            if (Json json = write(member);
                json.is_string() ? !json.template get_ref<const std::string&>().empty() : !json.empty()) {
                object[key] = std::move(json);
            }
        };
        describe(add, value);
        return object;
    }
}

/// Throws what nlohmann-json throws for a wrong type.
template <typename T>
void read(const Json& json, T& value) {
    if constexpr (std::is_same_v<T, std::string>) {
        from_json(json, value);
    } else if constexpr (std::is_same_v<T, Path>) {
        std::string text;
        from_json(json, text);
        value = text;
    } else if constexpr (std::is_same_v<T, Indices>) {
        value = parse_ranges(json.get<std::string>());
    } else if constexpr (std::is_same_v<T, Seconds>) {
        value = Seconds(json.get<std::int64_t>());
    } else if constexpr (std::is_arithmetic_v<T>) {
        value = json.get<T>();
    } else if constexpr (Optional<T>) {
        read(json, value.emplace());
    } else if constexpr (Pair<T>) {
        read(json.at(0), value.first);
        read(json.at(1), value.second);
    } else if constexpr (requires { typename T::mapped_type; }) {
        for (const Json& entry : json.get_ref<const Json::array_t&>()) {
            read(entry.at(1), value[entry.at(0).get<std::string>()]);
        }
    } else if constexpr (std::ranges::range<T>) {
        for (const Json& item : json.get_ref<const Json::array_t&>()) {
            read(item, value.emplace_back());
        }
    } else {
        const auto take = [&](const char* key, auto& member) {
            if (const auto found = json.find(key); found != json.end()) {
                read(*found, member);
            }
        };
        describe(take, value);
    }
}

/// For `describe`, which is called with a constant value for writing.
template <typename Given, typename T>
concept Is = std::is_same_v<std::remove_const_t<Given>, T>;

Status save(const Path& path, int format, Json json);

/// Has `take` read the file's object. Fails if that throws or returns false, or the format is later than `format`.
Status load(const Path& path, int format, const std::function<bool(const Json&)>& take);

} // namespace jobkit::stored
