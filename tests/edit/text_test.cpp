#include <gmock/gmock.h>

#include "formats/text/toml_edit.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {
namespace {

TEST(TomlTexts, KeepAllThatIsNotChanged) {
  TomlText text(
      "[[a]]  # größe\nname = \"é\" # x\nb.keys = [\n  [0, 1],\n  [2, 3],\n]\nc = { name = \"ü\", "
      "d = 1 }\n");
  text.set("a[0].c.d", "2.5");
  text.set("a[0].c.e", "true");
  text.set("a[0].b.wrap", "\"loop\"");
  text.insert("a[0].b.keys", 1, "[1, 9]");
  text.insert("a[0].b.keys", 3, "[4, 5]");
  text.erase("a[0].b.keys", 0);
  EXPECT_EQ(text.text(),
            "[[a]]  # größe\nb.wrap = \"loop\"\nname = \"é\" # x\nb.keys = [\n  [1, 9],\n  [2, 3], "
            "[4, 5],\n]\n"
            "c = { name = \"ü\", d = 2.5, e = true }\n");
  EXPECT_THROW(text.set("a[3].name", "1"), std::invalid_argument);
  EXPECT_THROW(text.set("a[0].name", "]"), std::invalid_argument);
}

}  // namespace
}  // namespace sinew::test
