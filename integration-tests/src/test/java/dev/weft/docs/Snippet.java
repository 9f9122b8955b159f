package dev.weft.docs;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.commonmark.node.AbstractVisitor;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.HtmlBlock;
import org.commonmark.node.Node;
import org.commonmark.parser.IncludeSourceSpans;
import org.commonmark.parser.Parser;

/**
 * A Java block of a Markdown page. CONTRIBUTING.md tells how to write one.
 *
 * @param comments the HTML comments that stand just before it
 * @param textAfter the text block that stands just after it, or nothing
 */
record Snippet(String page, int line, String code, String comments, String textAfter) {
    private static final Pattern GIVEN = Pattern.compile("<!-- given:(.*?)-->", Pattern.DOTALL);
    private static final Pattern THROWS = Pattern.compile("<!-- throws: *(\\w+) *-->");
    private static final Pattern PRINTS = Pattern.compile("// prints: (.*)");

    static List<Snippet> allIn(String page, String markdown) {
        var snippets = new ArrayList<Snippet>();
        Parser parser =
                Parser.builder().includeSourceSpans(IncludeSourceSpans.BLOCKS).build();
        parser.parse(markdown).accept(new AbstractVisitor() {
            @Override
            public void visit(FencedCodeBlock block) {
                if (!block.getInfo().matches("java(\\s.*)?")) return;
                int line = block.getSourceSpans().getFirst().getLineIndex() + 1;
                snippets.add(new Snippet(page, line, block.getLiteral(), commentsBefore(block), textAfter(block)));
            }
        });
        return snippets;
    }

    private static String commentsBefore(Node block) {
        var comments = new StringBuilder();
        for (Node node = block.getPrevious(); node instanceof HtmlBlock html; node = node.getPrevious()) {
            comments.insert(0, html.getLiteral());
        }
        return comments.toString();
    }

    private static String textAfter(Node block) {
        return block.getNext() instanceof FencedCodeBlock next && next.getInfo().equals("text")
                ? next.getLiteral()
                : "";
    }

    String codeWithGivens() {
        List<String> givens = matches(GIVEN, comments);
        return givens.isEmpty() ? code : String.join("\n", givens) + "\n" + code;
    }

    Optional<String> expectedFailure() {
        return matches(THROWS, comments).stream().findFirst();
    }

    boolean needsAgent() {
        return comments.contains("<!-- agent -->");
    }

    List<String> expectedOutput() {
        return matches(PRINTS, code);
    }

    private static List<String> matches(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(m -> m.group(1).strip()).toList();
    }

    @Override
    public String toString() {
        return page + ":" + line;
    }
}
