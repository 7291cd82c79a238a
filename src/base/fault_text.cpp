#include "base/fault_text.hpp"

#include "base/text.hpp"

#include <map>

namespace jobkit {

std::vector<std::pair<std::string_view, std::string_view>> FaultText::entries() const {
    std::vector<std::pair<std::string_view, std::string_view>> all;
    for (const std::string_view line : split(body, '\n')) {
        if (const Cut entry = cut(line, ": "); entry.found && !line.starts_with('#')) {
            all.emplace_back(entry.before, entry.after);
        }
    }
    return all;
}

std::string_view FaultText::operator[](std::string_view key) const {
    return cut(cut(body, std::string("\n").append(key).append(": ")).after, "\n").before;
}

FaultText text_of(const Fault& fault) {
    static const auto bodies = [] {
        std::map<std::string_view, std::string_view> by_id;
        for (const FaultText& text : fault_texts()) {
            by_id[text.id] = text.body;
        }
        return by_id;
    }();
    const auto found = bodies.find(fault.id);
    return {fault.id, found == bodies.end() ? "" : found->second};
}

std::vector<FaultText> fault_texts(const EmbeddedFile& file) {
    std::vector<FaultText> texts;
    for (Cut rest = cut(file.text, "\n["); rest.found;) {
        rest = cut(rest.after, "\n[");
        const Cut heading = cut(rest.before, "]");
        texts.push_back({heading.before, heading.after});
    }
    return texts;
}

std::vector<FaultText> fault_texts() {
    std::vector<FaultText> texts;
    for (const EmbeddedFile& file : fault_files()) {
        append(texts, fault_texts(file));
    }
    return texts;
}

} // namespace jobkit
