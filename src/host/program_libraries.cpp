#include "host/installation.hpp"
#include "host/program.hpp"
#include "host/remedies.hpp"
#include "sys/files.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>

namespace jobkit {
namespace {

std::string places_searched(const LoadedObject& library, const Linkage& linkage, const Facts& facts) {
    Strings lines = library.passed_over;
    for (const SearchStep& step :
         contains(library.name, "/") ? std::vector<SearchStep>{} : facts.loader->steps(linkage, library.parent)) {
        lines.push_back(
            fmt::format("looked in {}: {}", step.name(), step.entries.empty() ? "(empty)" : join(step.entries, ":")));
    }
    const Elf& program = *linkage.program().binary->elf;
    if (library.parent != 0 && program.dynamic(DT_RUNPATH)) {
        lines.emplace_back("the program's RUNPATH serves only the libraries that it names itself");
    }
    return join(lines, "\n");
}

Finding missing(const LoadedObject& library, const Linkage& linkage, const Facts& facts) {
    const std::string& asker = linkage.objects[library.parent].path;
    if (library.name == "libcuda.so.1" || library.name.starts_with("libnvidia-")) {
        const bool has_gpu = facts.wants_gpu() || !facts.gpus.devices.empty();
        return finding(
                   has_gpu ? Severity::error : Severity::note, fault::no_gpu_driver,
                   fmt::format("{} needs {} from the GPU driver, so it starts only on a GPU node", asker, library.name))
            .with_fix(fault::gpu_missing.fix());
    }
    Finding found =
        error(fault::lib_not_found, fmt::format("{} needs {}, which the loader will not find", asker, library.name))
            .with_evidence(places_searched(library, linkage, facts));
    for (const std::string& entry : linkage.is_secure ? Strings{} : entries_of(facts.environment, library_path)) {
        if (const Path sibling = sibling_of(entry);
            !sibling.empty() && library.passed_over.empty() && is_present(sibling / library.name)) {
            found.evidence += fmt::format("\n{} has {}, but it is in {}", library_path, entry, sibling.string());
            return put_last(std::move(found), library_path, sibling);
        }
    }
    return offer_library(std::move(found), library, linkage, facts);
}

/// Why the loader stops at this file, or nothing.
std::string damage_of(const Binary& library) {
    if (!library.elf) {
        return library.elf.error();
    }
    return library.elf->header().e_type != ET_DYN || library.elf->has_flag(DT_FLAGS_1, DF_1_PIE)
               ? "is not a shared library"
               : "";
}

Findings check_files(const Linkage& linkage, const Facts& facts) {
    Findings findings;
    for (const LoadedObject& library : linkage.libraries()) {
        if (library.binary == nullptr) {
            findings.push_back(missing(library, linkage, facts));
        } else if (const std::string damage = damage_of(*library.binary); !damage.empty()) {
            findings.push_back(
                offer_library(error(fault::binary_corrupt, fmt::format("{} {}, and {} needs it", library.path, damage,
                                                                       linkage.objects[library.parent].path)),
                              library, linkage, facts, [](const Binary& other) { return damage_of(other).empty(); }));
        }
    }
    return findings;
}

/// A library without any versions passes with a remark.
bool lacks_version(const LoadedObject* library, std::string_view version) {
    return library != nullptr && library->is_usable() && !library->binary->symbols->defined_versions().empty() &&
           !library->binary->symbols->defines_version(version);
}

Finding too_old(const LoadedObject& library, const std::map<std::string, std::string>& askers, const Linkage& linkage,
                const Facts& facts) {
    Strings versions = keys_of(askers);
    std::ranges::stable_sort(versions, std::greater(), Version::first_in);
    const std::string& newest = versions.front();
    const bool is_glibc = newest.starts_with("GLIBC_");
    const bool is_cpp = newest.starts_with("GLIBCXX_") || newest.starts_with("CXXABI_");
    const std::string family = newest.substr(0, newest.find_first_of(decimal_digits));
    const Version offered = library.binary->symbols->newest_version(family);
    Finding found =
        error(is_glibc ? fault::glibc_too_old
              : is_cpp ? fault::glibcxx_too_old
                       : fault::symbol_mismatch,
              fmt::format("{} needs {}, which {} lacks", askers.at(newest), some_of(versions, 3), library.path));
    found.evidence = fmt::format("that copy was found through {}{}", name_of(library.found_by),
                                 offered ? ", and goes up to " + family + offered.text() : "");
    const auto suits = [&](const Binary& other) {
        return std::ranges::all_of(versions,
                                   [&](const std::string& version) { return other.symbols->defines_version(version); });
    };
    // Another libc would not fit the loader.
    return is_glibc ? found : offer_library(std::move(found), library, linkage, facts, suits);
}

Findings check_versions(const Linkage& linkage, const Facts& facts) {
    // For each library, the versions that it lacks and the first object to ask for each.
    std::map<const LoadedObject*, std::map<std::string, std::string>> lacking;
    for (const LoadedObject& object : linkage.objects) {
        for (const VersionNeed& need : object.is_usable() ? std::span(object.binary->symbols->needed_versions())
                                                          : std::span<const VersionNeed>()) {
            if (const LoadedObject* library = linkage.named(need.library); lacks_version(library, need.version)) {
                lacking[library].emplace(need.version, object.path);
            }
        }
    }
    Findings findings;
    for (const auto& [library, askers] : lacking) {
        findings.push_back(too_old(*library, askers, linkage, facts));
    }
    return findings;
}

std::string readable(const SymbolReference& symbol) {
    const std::string name(symbol.name);
    const std::unique_ptr<char, void (*)(void*)> plain(
        name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr) : nullptr, std::free);
    return (plain ? plain.get() : name) + (symbol.version.empty() ? "" : "@" + std::string(symbol.version));
}

Finding undefined(const LoadedObject& object, const std::vector<SymbolReference>& symbols, const Linkage& linkage,
                  const Facts& facts) {
    const bool is_lazy =
        !facts.environment.has("LD_BIND_NOW") && std::ranges::all_of(symbols, &SymbolReference::is_lazy);
    // A plugin gets symbols from its host, and a library may never call the function that it lacks.
    const Severity severity = linkage.program().binary->elf->is_library() ? Severity::note
                              : is_lazy && &object != &linkage.program()  ? Severity::warning
                                                                          : Severity::error;
    Strings names;
    std::ranges::transform(symbols, std::back_inserter(names), readable);
    Finding found = finding(severity, fault::symbol_mismatch,
                            fmt::format("{} needs {}, which no library defines", object.path, some_of(names, 3)));
    found.evidence = severity == Severity::note ? "that is normal for a plugin"
                     : is_lazy                  ? "the program starts, and ends at the first such call"
                                                : "";
    const auto suits = [&](const Binary& other) { return other.symbols->defines(symbols.front()); };
    for (const std::string_view name : severity == Severity::note ? std::vector<std::string_view>{}
                                                                  : object.binary->elf->dynamic_strings(DT_NEEDED)) {
        const LoadedObject* library = linkage.named(name);
        if (library->binary->symbols->newest_version("GLIBC_")) {
            continue;
        }
        if (Finding offered = offer_library(found, *library, linkage, facts, suits); offered.mend) {
            return std::move(offered).with_evidence(fmt::format("another {} than {} does", name, library->path));
        }
    }
    return found;
}

Findings check_symbols(const Linkage& linkage, const Facts& facts) {
    std::vector<const Symbols*> definers;
    definers.reserve(linkage.objects.size());
    for (const LoadedObject& object : linkage.objects) {
        definers.push_back(&*object.binary->symbols);
    }
    Findings findings;
    for (const LoadedObject& object : linkage.objects) {
        const Symbols* own = &*object.binary->symbols;
        std::vector<SymbolReference> symbols = own->references();
        std::erase_if(symbols, [&](const SymbolReference& symbol) {
            const auto definer =
                std::ranges::find_if(definers, [&](const Symbols* one) { return one != own && one->defines(symbol); });
            if (definer == definers.end()) {
                return false;
            }
            // Any definition will do, and a few libraries have most of them.
            std::rotate(definers.begin(), definer, definer + 1);
            return true;
        });
        if (!symbols.empty()) {
            findings.push_back(undefined(object, symbols, linkage, facts));
        }
    }
    return findings;
}

} // namespace

Findings check_libraries(const Linkage& linkage, const Facts& facts) {
    Findings findings = check_files(linkage, facts);
    append(findings, check_versions(linkage, facts));
    // Undefined symbols would only follow from those.
    return findings.empty() ? check_symbols(linkage, facts) : findings;
}

} // namespace jobkit
