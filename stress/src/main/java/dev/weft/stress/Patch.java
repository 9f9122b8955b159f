package dev.weft.stress;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;

/**
 * One replacement in one source file.
 *
 * @param file relative to the project's root
 * @param original text that must occur exactly once
 */
record Patch(String file, String original, String replacement) {
    /** The source has changed, and the patch must follow it. */
    static final class StaleException extends Exception {
        private static final long serialVersionUID = 1;

        StaleException(Patch patch, String problem) {
            super("the patch of " + patch.file + " no longer applies: " + problem + "\nUpdate it in Fault.java.");
        }
    }

    /** Returns the file's text with the replacement made. */
    String apply(Path root) throws IOException, StaleException {
        Path source = root.resolve(file);
        if (!Files.exists(source)) throw new StaleException(this, "there is no such file");
        String text = Files.readString(source);
        int at = text.indexOf(original);
        if (at < 0 || at != text.lastIndexOf(original)) {
            throw new StaleException(this, (at < 0 ? "it lacks `" : "it has more than one `") + original + "`");
        }
        return text.replace(original, replacement);
    }

    /** Compiles a patched copy of the file into {@code scratch}. The project's own file is only read. */
    void compile(Path root, Path scratch, String classPath) throws IOException, StaleException {
        Path copy = Files.writeString(scratch.resolve(Path.of(file).getFileName()), apply(root));
        var errors = new ByteArrayOutputStream();
        String[] arguments = {"-proc:none", "-cp", classPath, "-d", scratch.toString(), copy.toString()};
        if (ToolProvider.getSystemJavaCompiler().run(null, errors, errors, arguments) != 0) {
            throw new StaleException(this, "the result does not compile\n" + errors.toString(Charset.defaultCharset()));
        }
    }
}
