#include "logs/pattern.hpp"
#include "logs/signatures.hpp"

#include <gtest/gtest.h>

namespace jobkit {
namespace {

TEST(Pattern, FollowsItsNotation) {
    EXPECT_TRUE(matches("line <n>: <w>: no*found$", "a.sh: line 12: ./x: line 3: y: not found"));
    EXPECT_FALSE(matches("line <n>: <w>: not found", "a.sh: line 12: ./x: not found"));
    EXPECT_FALSE(matches("not found$", "not found here"));
    EXPECT_TRUE(matches("^killed", "killed"));
    EXPECT_FALSE(matches("^killed", "not killed"));
    EXPECT_EQ(expand_choices("{a|b{1|2}}-{|x}"), (Strings{"a-", "a-x", "b1-", "b1-x", "b2-", "b2-x"}));
}

TEST(Signatures, CanAllBeFoundByTheScanner) {
    for (const Signature& signature : signatures().all) {
        EXPECT_GE(signature.literal.size(), shortest_literal) << signature.pattern;
    }
}

TEST(Signatures, ExplainOnlyFaultsThatExist) {
    for (const auto& [cause, effects] : signatures().consequences) {
        for (const std::string& effect : fields(effects, " ")) {
            EXPECT_FALSE(text_of({effect}).body.empty()) << cause << " explains " << effect;
        }
    }
}

TEST(FaultTexts, HaveOnlyKeysThatAreRead) {
    for (const FaultText& fault : fault_texts()) {
        EXPECT_FALSE(fault["what"].empty() || fault["fix"].empty()) << fault.id;
        for (const auto& [key, value] : fault.entries()) {
            EXPECT_TRUE(
                is_one_of(key, "what more fix explains proof fatal slip clue crash traceback late echo script unless "
                               "harmless farewell complaint last-words"))
                << fault.id << " has " << key;
        }
    }
}

} // namespace
} // namespace jobkit
