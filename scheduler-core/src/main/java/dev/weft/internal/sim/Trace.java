package dev.weft.internal.sim;

import dev.weft.internal.trace.TraceData;
import dev.weft.internal.trace.TraceFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The trace of one scheduler, kept in memory for a caller that decides afterwards whether to write it, and where. */
public final class Trace {
    private volatile @Nullable Function<TraceData.Ending, TraceData> recording;

    /** Makes a trace that waits for its scheduler. */
    public Trace() {}

    /** Called by the simulated run that was given this trace. */
    public void recordedBy(Function<TraceData.Ending, TraceData> recording) {
        this.recording = recording;
    }

    /**
     * Writes what has been recorded, creating the file's directories.
     *
     * @param file ends in {@code .html} or {@code .json}
     * @param failure what went wrong in the run, which heads the page
     */
    public void write(Path file, @Nullable Throwable failure) throws IOException {
        Function<TraceData.Ending, TraceData> source = recording;
        if (source == null) throw new IllegalStateException("No scheduler was started with this trace");
        Files.createDirectories(
                TraceFile.requireKnownFormat(file).toAbsolutePath().getParent());
        source.apply(TraceData.Ending.of(failure)).writeTo(file);
    }
}
