#include "base/setting.hpp"

#include "base/pasted.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace jobkit {
namespace {

using Kind = Setting::Kind;

/// Small enough that products of counts and sizes cannot overflow.
constexpr int largest_count = 1'000'000;

std::string describe(const Setting& setting) {
    switch (setting.kind) {
    case Kind::list:
        return "a list";
    case Kind::table:
        return "a table";
    case Kind::text:
        return fmt::format("the text \"{}\"", setting.text);
    default:
        return fmt::format("`{}`", setting.text);
    }
}

tl::unexpected<Failure> wrong_type(const Setting& setting, std::string_view wanted, std::string_view example) {
    return fail(setting.invalid(fmt::format("takes {}, not {}", wanted, describe(setting)),
                                setting.kind == Kind::flag ? fmt::format("give it {}", example)
                                                           : fmt::format("write {} = {}", setting.key, example)));
}

template <typename T>
Result<T> with_unit(const Setting& setting, Result<T> (*parse)(std::string_view)) {
    Result<T> parsed = parse(TRY(as_scalar(setting)));
    if (!parsed) {
        Finding& problem = parsed.error().findings.front();
        problem.message = setting.key + ": " + problem.message;
        problem.position = setting.position;
        problem.fix = mend_for_pasted(setting.text).value_or(problem.fix);
    }
    return parsed;
}

} // namespace

Finding Setting::invalid(std::string_view problem, std::string fix) const {
    return error(fault::value_invalid, fmt::format("{} {}", key, problem))
        .at(position)
        .with_fix(mend_for_pasted(problem).value_or(std::move(fix)));
}

Result<std::string> as_scalar(const Setting& setting) {
    if (!setting.is_scalar()) {
        return fail(setting.invalid("takes a single value here, not " + describe(setting), "write one, in quotes"));
    }
    if (setting.text.find('\0') != std::string::npos) {
        return fail(setting.invalid("holds a NUL character, which no program can be given", "remove it"));
    }
    return setting.text;
}

Result<std::string> as_text(const Setting& setting) {
    if (setting.is_scalar() && setting.kind != Kind::text && setting.kind != Kind::flag) {
        return fail(setting.invalid("takes text, not " + describe(setting),
                                    fmt::format("put it in quotes: \"{}\"", setting.text)));
    }
    return as_scalar(setting);
}

Result<std::string> as_line(const Setting& setting) {
    const std::string text = TRY(as_text(setting));
    if (std::ranges::any_of(text, is_control)) {
        return fail(setting.invalid("holds a line break or another control character", "remove it"));
    }
    return std::string(trim(text));
}

Result<bool> as_boolean(const Setting& setting) {
    if (setting.kind != Kind::boolean) {
        return wrong_type(setting, "true or false", "true");
    }
    return setting.text == "true";
}

Result<int> as_integer(const Setting& setting, int least) {
    const auto number = to_integer(replace_all(setting.text, "_", ""));
    if (!number || (setting.kind != Kind::integer && setting.kind != Kind::flag)) {
        return wrong_type(setting, "a whole number", std::to_string(number.value_or(2)));
    }
    if (*number < least || *number > largest_count) {
        return wrong_type(setting, fmt::format("a number from {} to {}", least, largest_count), "1");
    }
    return static_cast<int>(*number);
}

Result<int> as_count(const Setting& setting) {
    return as_integer(setting, 1);
}

Result<Seconds> as_duration(const Setting& setting) {
    return with_unit(setting, parse_duration);
}

Result<Bytes> as_memory(const Setting& setting) {
    return with_unit(setting, parse_memory);
}

Result<std::string> as_choice(const Setting& setting, const Strings& choices) {
    std::string choice = lower(TRY(as_line(setting)));
    if (!contains(choices, choice)) {
        return fail(setting.invalid("cannot be " + describe(setting), suggest(choice, choices)));
    }
    return choice;
}

Status expect_list(const Setting& setting) {
    if (setting.kind != Kind::list) {
        return wrong_type(setting, "a list", fmt::format("[\"{}\"]", setting.is_scalar() ? setting.text : "..."));
    }
    return {};
}

Status expect_table(const Setting& setting) {
    if (setting.kind != Kind::table) {
        return fail(setting.invalid("takes a table, not " + describe(setting),
                                    fmt::format("write [{}] on a line of its own, and its keys below", setting.key)));
    }
    return {};
}

std::string canonical_key(std::string_view key) {
    return replace_all(lower(key), "_", "-");
}

Result<std::size_t> find_key(const Setting& table, const Setting& entry, std::span<const KeyName> names) {
    const std::string typed = canonical_key(entry.key);
    Strings choices;
    std::string meant = typed;
    for (const KeyName& key : names) {
        if (key.name == typed) {
            const auto first =
                std::ranges::find(table.children, typed, [](const Setting& other) { return canonical_key(other.key); });
            if (&*first != &entry) {
                return fail(error(fault::key_conflict, fmt::format("`{}` repeats `{}`", entry.key, first->key))
                                .at(entry.position));
            }
            return choices.size();
        }
        meant = contains(fields(key.known_as, " "), typed) ? std::string(key.name) : meant;
        choices.emplace_back(key.name);
    }
    const std::string where = table.key.empty() ? "" : fmt::format(" in [{}]", table.key);
    return fail(error(fault::key_unknown, fmt::format("unknown key `{}`{}", entry.key, where))
                    .at(entry.position)
                    .with_fix(suggest(meant, choices)));
}

} // namespace jobkit
