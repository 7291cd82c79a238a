// The only file that sees toml++, which is slow to compile.

#include "base/pasted.hpp"
#include "base/setting.hpp"

#include <fmt/format.h>

// Some malformed files break toml++'s assertions, and with NDEBUG it would have the compiler assume them.
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <algorithm>

namespace jobkit {
namespace {

using Kind = Setting::Kind;

class Converter {
  public:
    explicit Converter(std::shared_ptr<const SourceFile> file) : file_(std::move(file)) {
        const std::string& text = file_->text;
        for (std::size_t at = 0; at < text.size(); ++at) {
            if ((text[at] & 0xC0) != 0x80) {
                character_offsets_.push_back(at);
            }
            if (text[at] == '\n') {
                line_starts_.push_back(character_offsets_.size());
            }
        }
    }

    Setting convert(const toml::node& node, std::string_view key) const {
        const int line = static_cast<int>(node.source().begin.line);
        Setting setting{Kind::table, std::string(key), {}, {}, {file_, line}};
        if (const auto* table = node.as_table()) {
            std::vector<std::pair<const toml::key*, const toml::node*>> entries;
            for (const auto& [name, value] : *table) {
                entries.emplace_back(&name, &value);
            }
            std::ranges::sort(entries, std::less{}, [](const auto& entry) { return entry.first->source().begin; });
            for (const auto& [name, value] : entries) {
                setting.children.push_back(convert(*value, name->str()));
            }
        } else if (const auto* list = node.as_array()) {
            setting.kind = Kind::list;
            for (const toml::node& item : *list) {
                setting.children.push_back(convert(item, key));
            }
        } else if (const auto* text = node.as_string()) {
            setting.kind = Kind::text;
            setting.text = text->get();
        } else {
            setting.kind = node.is_integer() ? Kind::integer : node.is_boolean() ? Kind::boolean : Kind::literal;
            setting.text = as_typed(node.source().begin);
        }
        return setting;
    }

  private:
    std::string as_typed(toml::source_position start) const {
        const std::size_t offset = character_offsets_.at(line_starts_.at(start.line - 1) + start.column - 1);
        const std::string_view rest = std::string_view(file_->text).substr(offset);
        return std::string(trim(rest.substr(0, rest.find_first_of(",]}#\n"))));
    }

    std::shared_ptr<const SourceFile> file_;
    // toml++ counts columns in characters, not bytes.
    std::vector<std::size_t> character_offsets_;
    std::vector<std::size_t> line_starts_{0};
};

/// toml++ limits the nesting of brackets, but not that of a.b.c, and would run out of stack.
bool has_endless_key(std::string_view text) {
    constexpr int most_dots = 1000;
    int dots = 0;
    return std::ranges::any_of(text, [&](char character) {
        dots = character == '.' ? dots + 1 : character == ',' || character == '\n' || character == '=' ? 0 : dots;
        return dots > most_dots;
    });
}

/// The likely cause of a syntax error on this line, as a fix.
std::optional<std::string> usual_mend(std::string_view line) {
    if (auto mend = mend_for_pasted(line)) {
        return mend;
    }
    if (contains(line, "\r")) {
        return "save it with LF or CRLF line ends: these lines end in CR alone";
    }
    const Cut assignment = cut(cut(line, "#").before, "=");
    const std::string_view value = trim(assignment.after);
    if (is_word(value, " .:/@+_-") && !to_integer(value)) {
        return fmt::format("put the value in quotes: {} = \"{}\"", trim(assignment.before), value);
    }
    return std::nullopt;
}

} // namespace

Result<Setting> parse_toml(std::string name, std::string text) {
    if (text.starts_with(byte_order_mark)) {
        text.erase(0, byte_order_mark.size());
    }
    const auto file = std::make_shared<const SourceFile>(SourceFile{std::move(name), std::move(text)});
    if (file->text.find('\0') != std::string::npos) {
        return fail(error(fault::file_encoding, "this file is UTF-16 or binary").at({file}));
    }
    if (has_endless_key(file->text)) {
        return fail(error(fault::toml_syntax, "a key has more than a thousand dots").at({file}));
    }
    const toml::parse_result parsed = toml::parse(std::string_view(file->text));
    if (parsed) {
        return Converter(file).convert(parsed.table(), "");
    }
    const Position position{file, static_cast<int>(parsed.error().source().begin.line)};
    const std::string description(parsed.error().description());
    if (contains(description, "utf-8")) {
        return fail(error(fault::file_encoding, "this file is not valid UTF-8").at({file}));
    }
    Finding problem = error(fault::toml_syntax, description).at(position);
    problem.fix = usual_mend(position.line_text()).value_or(problem.fix);
    return fail(std::move(problem));
}

} // namespace jobkit
