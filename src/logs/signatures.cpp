#include "logs/signatures.hpp"

#include "logs/pattern.hpp"

#include <algorithm>
#include <array>

namespace jobkit {
namespace {

constexpr std::array<std::string_view, 9> sign_names{"proof",     "fatal", "slip", "clue",  "crash",
                                                     "traceback", "late",  "echo", "script"};

std::vector<Signature> parse(std::string_view text, const Signature& common) {
    std::vector<Signature> parsed;
    for (const std::string& choice : expand_choices(lower(text))) {
        Signature& one = parsed.emplace_back(common);
        const Cut lines = cut(choice, " ... ");
        one.pattern = lines.before;
        one.passage = lines.found ? replace_all(replace_all(choice, "$ ... ", " *"), " ... ", "*") : "";
        one.literal = longest_literal(one.pattern);
    }
    return parsed;
}

std::vector<std::size_t> add_context(std::string_view text, std::vector<Signature>& all) {
    std::vector<std::size_t> places;
    for (const Signature& one : text.empty() ? std::vector<Signature>{} : parse(text, {})) {
        places.push_back(all.size());
        all.push_back(one);
    }
    return places;
}

Signatures load() {
    Signatures loaded;
    for (const FaultText& fault : fault_texts()) {
        for (const auto& [key, value] : fault.entries()) {
            const auto* name = std::ranges::find(sign_names, key);
            if (name != sign_names.end()) {
                const Cut forbidden = cut(value, " !! ");
                const Cut needed = cut(forbidden.before, " && ");
                Signature common{fault.id, static_cast<Sign>(name - sign_names.begin())};
                common.needs = add_context(needed.after, loaded.all);
                common.forbids = add_context(forbidden.after, loaded.all);
                append(loaded.all, parse(needed.before, common));
            } else if (key == "unless" || key == "harmless") {
                append(loaded.exceptions[key == "unless" ? fault.id : ""], parse(value, {}));
            } else if (key == "farewell") {
                append(loaded.farewells, expand_choices(lower(value)));
            } else if (key == "explains") {
                loaded.consequences[fault.id] = value;
            }
        }
    }
    return loaded;
}

} // namespace

const Signatures& signatures() {
    static const Signatures loaded = load();
    return loaded;
}

} // namespace jobkit
