package dev.weft.examples;

import static java.util.Objects.requireNonNull;

import dev.weft.Scheduler;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.TypeConversionException;

/**
 * The value of {@code --trace}.
 *
 * @param file where the trace goes
 * @param modifiedBefore when the file was last written before this run, or zero
 */
record TraceOption(Path file, long modifiedBefore) {
    /** Refuses a file that the scheduler would refuse, so that the mistake counts as one of usage. */
    static TraceOption parse(String name) {
        Path file = Path.of(name).toAbsolutePath();
        try {
            Scheduler.builder().trace(file);
        } catch (IllegalArgumentException unknownFormat) {
            throw new TypeConversionException(unknownFormat.getMessage());
        }
        Path directory = requireNonNull(file.getParent());
        if (!Files.isDirectory(directory)) throw new TypeConversionException("there is no directory " + directory);
        if (Files.isDirectory(file) || !Files.isWritable(Files.exists(file) ? file : directory)) {
            throw new TypeConversionException(file + " cannot be written. Choose another file.");
        }
        return new TraceOption(file, file.toFile().lastModified());
    }

    /** Says, after the run, where the trace is. */
    void tell(PrintWriter err) {
        boolean written = file.toFile().lastModified() != modifiedBefore;
        err.println(written ? "Trace: " + file : "No trace was written, since no ordinary scheduler was started.");
        err.flush();
    }
}
