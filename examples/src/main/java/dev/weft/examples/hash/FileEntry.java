package dev.weft.examples.hash;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weft.examples.ExampleFailure;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/**
 * A file, and the name to print for it.
 *
 * @param rawName one character for each byte of the name, which need not be text in any encoding
 */
record FileEntry(Path path, String rawName) {
    static FileEntry root(String name) throws ExampleFailure {
        try {
            Charset encoding = Charset.forName(System.getProperty("native.encoding"));
            return new FileEntry(Path.of(name), new String(name.getBytes(encoding), ISO_8859_1));
        } catch (InvalidPathException e) {
            throw new ExampleFailure("hash: " + name + ": not a path in this locale; try LC_ALL=C.UTF-8", e);
        }
    }

    FileEntry child(Path child) {
        // A path's string form loses the bytes that the locale cannot decode. Its URI keeps them.
        String[] segments = child.toUri().toASCIIString().split("/", 0);
        String name = URLDecoder.decode(segments[segments.length - 1].replace("+", "%2B"), ISO_8859_1);
        return new FileEntry(child, rawName.endsWith("/") ? rawName + name : rawName + "/" + name);
    }

    /** Returns the line that sha256sum prints, which starts with a backslash if the name has escapes. */
    byte[] checksumLine(String digest) {
        String escaped = escape(rawName);
        return ((escaped.equals(rawName) ? "" : "\\") + digest + "  " + escaped + "\n").getBytes(ISO_8859_1);
    }

    ExampleFailure unreadable(IOException cause) {
        String reason = switch (cause) {
            case NoSuchFileException _ -> "No such file or directory";
            case AccessDeniedException _ -> "Permission denied";
            case FileSystemException other -> other.getReason();
            default -> cause.getMessage();
        };
        return new ExampleFailure("hash: " + escape(path.toString()) + ": " + reason, cause);
    }

    private static String escape(String name) {
        return name.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r");
    }
}
