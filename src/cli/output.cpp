#include "cli/output.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

namespace jobkit {
namespace {

Json as_json(const Finding& finding) {
    const Position& position = finding.position;
    return {{"id", finding.id},
            {"severity", name_of(finding.severity)},
            {"message", finding.message},
            {"evidence", finding.evidence.empty() ? std::string(position.line_text()) : finding.evidence},
            {"fix", finding.fix},
            {"file", position.file ? Json(position.file->name) : Json()},
            {"line", position.line > 0 ? Json(position.line) : Json()}};
}

void write(std::FILE* stream, std::string_view text) {
    static_cast<void>(std::fwrite(text.data(), 1, text.size(), stream));
    static_cast<void>(std::fflush(stream));
}

} // namespace

std::string printable(std::string_view text) {
    constexpr std::size_t longest = 1000;
    std::string shown;
    for (const char character : text.substr(0, longest)) {
        shown += is_control(character) && character != '\t' ? fmt::format("\\x{:02x}", static_cast<int>(character))
                                                            : std::string(1, character);
    }
    return text.size() > longest ? shown + "..." : shown;
}

std::string finding_text(const Finding& finding, const Report* report) {
    const Position& position = finding.position;
    std::string text;
    if (position.file) {
        text = printable(position.file->name) + (position.line > 0 ? fmt::format(":{}: ", position.line) : ": ");
    }
    const std::string label = fmt::format("{}[{}]", name_of(finding.severity), finding.id);
    const Colour colour = finding.severity == Severity::error     ? Colour::red
                          : finding.severity == Severity::warning ? Colour::yellow
                                                                  : Colour::cyan;
    text += report == nullptr ? label : report->coloured(label, colour);
    text += fmt::format(": {}\n", printable(finding.message));
    if (!position.line_text().empty()) {
        text += fmt::format("{:5} | {}\n", position.line, printable(position.line_text()));
    }
    for (const std::string_view line : split(finding.evidence, '\n')) {
        text += trim(line).empty() || line == position.line_text() ? "" : fmt::format("      | {}\n", printable(line));
    }
    return text + fmt::format("  fix: {}\n", printable(finding.fix));
}

Report::Report(const Environment& environment, std::FILE* findings_stream)
    : findings_stream_(findings_stream),
      allows_colour_(environment.get("NO_COLOR").empty() && environment.get("TERM") != "dumb"),
      json_(std::make_unique<Json>(Json::object())) {}

Report::~Report() = default;

std::string Report::coloured(std::string_view text, Colour colour) const {
    return allows_colour_ && ::isatty(::fileno(findings_stream_)) != 0
               ? fmt::format("\x1B[1;{}m{}\x1B[0m", static_cast<int>(colour), text)
               : std::string(text);
}

void Report::progress(std::string_view line) {
    write(stderr, fmt::format("jobkit: {}\n", line));
}

void Report::found(const Finding& finding) {
    if (is_json_) {
        findings_.push_back(finding);
    } else {
        write(findings_stream_, finding_text(finding, this));
    }
}

void Report::print(std::string_view text) const {
    write(stdout, is_json_ ? "" : text);
}

Json& Report::json() {
    return *json_;
}

void Report::answer(const std::string& key, const std::string& value) {
    json()[key] = value;
    print(value.ends_with('\n') ? value : value + "\n");
}

void Report::end_object() {
    Json& findings = json()["findings"] = Json::array();
    for (const Finding& finding : std::exchange(findings_, {})) {
        findings.push_back(as_json(finding));
    }
    std::string object =
        std::exchange(json(), Json::object()).dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
    write(stdout, object.insert(1, std::exchange(first_members_, {})));
}

int Report::finish(const Result<int>& outcome) {
    if (!outcome) {
        use_standard_error();
        found_all(outcome.error().findings);
    }
    if (is_json_) {
        end_object();
    }
    if (std::ferror(stdout) != 0) {
        write(stderr, "error: standard output could not be written\n");
        return exit_could_not_run;
    }
    return outcome ? *outcome : outcome.error().status;
}

} // namespace jobkit
