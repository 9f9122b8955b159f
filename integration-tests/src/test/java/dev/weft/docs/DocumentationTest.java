package dev.weft.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.commonmark.node.AbstractVisitor;
import org.commonmark.node.Link;
import org.commonmark.parser.Parser;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class DocumentationTest {
    private static final Path ROOT = Path.of("..");
    private static final SnippetCompiler COMPILER = new SnippetCompiler();

    @TempDir
    Path directory;

    @AfterAll
    static void closeCompiler() throws IOException {
        COMPILER.close();
    }

    static List<Path> pages() throws IOException {
        try (var docs = Files.list(ROOT.resolve("docs"))) {
            var pages = docs.filter(file -> file.toString().endsWith(".md")).sorted();
            return Stream.concat(Stream.of(ROOT.resolve("README.md")), pages).toList();
        }
    }

    static List<Snippet> snippets() throws IOException {
        var snippets = new ArrayList<Snippet>();
        for (Path page : pages()) {
            snippets.addAll(Snippet.allIn(ROOT.relativize(page).toString(), Files.readString(page)));
        }
        return snippets;
    }

    @ParameterizedTest
    @MethodSource("snippets")
    void everyJavaBlockCompilesAndDoesWhatItSays(Snippet snippet) throws IOException {
        SnippetRunner.check(snippet, COMPILER, directory);
    }

    static Stream<Path> pagesAndContributing() throws IOException {
        return Stream.concat(pages().stream(), Stream.of(ROOT.resolve("CONTRIBUTING.md")));
    }

    @ParameterizedTest
    @MethodSource("pagesAndContributing")
    void everyRelativeLinkLeadsToAFile(Path page) throws IOException {
        Parser.builder().build().parse(Files.readString(page)).accept(new AbstractVisitor() {
            @Override
            public void visit(Link link) {
                URI target = URI.create(link.getDestination());
                if (!target.isAbsolute()) {
                    assertThat(page.resolveSibling(target.getPath())).exists();
                }
            }
        });
    }

    @Test
    void theReadmeLinksToEveryPage() throws IOException {
        assertThat(Files.readString(ROOT.resolve("README.md")))
                .contains(pages().stream()
                        .skip(1)
                        .map(page -> "(docs/" + page.getFileName() + ")")
                        .toList());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "                          | Chan.bufered(1);                    | does not compile",
                "                          | Chan.unbuffered().receive();        | but threw DeadlockException",
                "<!-- throws: Error -->    | yieldNow();                         | but threw nothing",
                "<!-- given: int x = 1;--> | IO.println(x); // prints: 2         | the output of",
                "                          | @Test void wrong() { fail(); }      | but threw AssertionFailedError"
            })
    void aWrongBlockIsCaught(String comment, String code, String complaint) {
        String markdown = (comment == null ? "" : comment) + "\n```java\n" + code + "\n```\n";
        Snippet snippet = Snippet.allIn("page.md", markdown).getFirst();

        assertThatThrownBy(() -> SnippetRunner.check(snippet, COMPILER, directory))
                .hasMessageContainingAll("page.md:2", complaint);
    }
}
