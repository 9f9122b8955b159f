package dev.weft.docs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** Turns a snippet into a source file with one top-level class, and compiles that. */
final class SnippetCompiler implements AutoCloseable {
    private static final Pattern STARTS_ITS_OWN_RUN =
            Pattern.compile("Weft\\.(run|call)\\(|Scheduler\\.builder\\(|\\bexplore\\(");
    private static final Pattern HAS_ENTRY_POINT = Pattern.compile("\\bvoid main\\(|@(Weft)?Test\\b");
    private static final Pattern PACKAGE = Pattern.compile("package ([\\w.]+);");
    private static final Pattern TOP_LEVEL_CLASS = Pattern.compile("(?m)^(?:public )?(?:final )?class (\\w+)");
    private static final String IMPORTS = """
            import module java.base;
            import org.junit.jupiter.api.*;
            import static java.time.Duration.*;
            import static org.assertj.core.api.Assertions.assertThat;
            import static org.junit.jupiter.api.Assertions.*;
            import static dev.weft.Weft.*;
            import static dev.weft.chan.Select.*;
            """
            + Stream.of("", ".chan", ".diagnostics", ".futex", ".net", ".scope", ".spi", ".sync", ".test")
                    .map(name -> "import dev.weft" + name + ".*;\n")
                    .collect(joining());

    private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    private final StandardJavaFileManager files = javac.getStandardFileManager(null, null, UTF_8);

    /** Compiles the snippet into an empty directory, and returns the name of its class. */
    String compile(Snippet snippet, Path directory) throws IOException {
        String code = snippet.codeWithGivens();
        var inPackage = PACKAGE.matcher(code.stripLeading());
        boolean wholeFile = code.stripLeading().startsWith("import ") || inPackage.lookingAt();
        var declared = TOP_LEVEL_CLASS.matcher(code);
        boolean compact = code.contains("\nvoid main(");
        String name = wholeFile && !compact && declared.find() ? declared.group(1) : "Main";
        Path source = Files.writeString(directory.resolve(name + ".java"), wholeFile ? code : wrap(code));

        var problems = new DiagnosticCollector<JavaFileObject>();
        var options = List.of("-proc:none", "-cp", System.getProperty("java.class.path"), "-d", directory.toString());
        if (!javac.getTask(null, files, problems, options, null, files.getJavaFileObjects(source))
                .call()) {
            throw new AssertionError(snippet + " does not compile:\n"
                    + problems.getDiagnostics().stream().map(Object::toString).collect(joining("\n")));
        }
        return inPackage.lookingAt() ? inPackage.group(1) + "." + name : name;
    }

    private static String wrap(String code) {
        if (HAS_ENTRY_POINT.matcher(code).find()) return IMPORTS + "class Main {" + code + "}";
        String body = STARTS_ITS_OWN_RUN.matcher(code).find() ? code : "Weft.run(() -> {" + code + "});";
        return IMPORTS + "class Main { void main() throws Exception {" + body + "}}";
    }

    @Override
    public void close() throws IOException {
        files.close();
    }
}
