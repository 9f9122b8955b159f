package dev.weft.internal.trace;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The file that one scheduler will write its trace to, which no other may take meanwhile. */
public final class TraceFile {
    /** The system property that traces every scheduler. */
    public static final String PROPERTY = "weft.trace";

    private static final Set<Path> IN_USE = ConcurrentHashMap.newKeySet();
    private static final ConcurrentMap<Path, Integer> USES_OF_PROPERTY = new ConcurrentHashMap<>();

    private final Path path;

    private TraceFile(Path path) {
        this.path = path;
    }

    /** Returns the file if its name asks for a known format, and explains otherwise. */
    public static Path requireKnownFormat(Path file) {
        if (isPage(file) || hasExtension(file, ".json")) return file;
        throw new IllegalArgumentException("The trace file " + file + " has no known format. End its name in .html"
                + " for a page that any browser opens, or in .json for Perfetto.");
    }

    static boolean isPage(Path file) {
        return hasExtension(file, ".html");
    }

    private static boolean hasExtension(Path file, String extension) {
        return file.toString().toLowerCase(Locale.ROOT).endsWith(extension);
    }

    /** Takes exactly this file, and empties it. */
    public static TraceFile claim(Path file) {
        Path path = file.toAbsolutePath().normalize();
        if (!IN_USE.add(path)) {
            throw new IllegalStateException("Another scheduler is still being traced to " + path
                    + ". Give each its own file, or close that one first.");
        }
        return emptied(path);
    }

    /** Takes the property's file or, from the second time on, a numbered one beside it. Null if it is not set. */
    public static @Nullable TraceFile claimFromProperty() {
        String wanted = System.getProperty(PROPERTY);
        if (wanted == null) return null;
        if (wanted.isBlank()) {
            throw new IllegalArgumentException("-D" + PROPERTY + " needs a file, as in -D" + PROPERTY + "=trace.html");
        }
        Path first;
        try {
            first = requireKnownFormat(Path.of(wanted)).toAbsolutePath().normalize();
        } catch (InvalidPathException e) {
            throw new IllegalArgumentException("-D" + PROPERTY + " must name a file: " + e.getMessage(), e);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("-D" + PROPERTY + "=" + wanted + ": " + e.getMessage(), e);
        }
        while (true) {
            Path path = numbered(first, USES_OF_PROPERTY.merge(first, 1, Integer::sum));
            if (IN_USE.add(path)) return emptied(path);
        }
    }

    private static Path numbered(Path first, int number) {
        if (number == 1) return first;
        String name = first.getFileName().toString();
        int dot = name.lastIndexOf('.');
        return first.resolveSibling(name.substring(0, dot) + "-" + number + name.substring(dot));
    }

    /** Writing now shows that writing later can work, and leaves no old trace to be mistaken for this run's. */
    private static TraceFile emptied(Path path) {
        try {
            Files.newOutputStream(path).close();
            return new TraceFile(path);
        } catch (IOException e) {
            IN_USE.remove(path);
            throw unwritable(path, e);
        }
    }

    private static UncheckedIOException unwritable(Path path, IOException cause) {
        Path directory = path.getParent();
        String advice = directory != null && !Files.isDirectory(directory)
                ? "there is no directory " + directory + ". Create it, or choose another file."
                : cause + ". Choose a file that this process can write.";
        return new UncheckedIOException("Cannot write the trace to " + path + ": " + advice, cause);
    }

    /** Writes the trace, and frees the file for another scheduler. */
    public void write(Supplier<TraceData> trace) {
        try {
            trace.get().writeTo(path);
        } catch (IOException e) {
            throw unwritable(path, e);
        } finally {
            IN_USE.remove(path);
        }
    }
}
