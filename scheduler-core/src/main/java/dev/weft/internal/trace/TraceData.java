package dev.weft.internal.trace;

import dev.weft.DeadlockException;
import dev.weft.diagnostics.Snapshot;
import dev.weft.diagnostics.TaskInfo;
import dev.weft.internal.util.Text;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A finished trace, ready to be written in either format.
 *
 * @param scheduler its name
 * @param backend its name in lower case
 * @param virtualTime whether the times are a simulation's
 * @param contents the events
 * @param endTime when recording ended
 * @param atStop the tasks just before they were cancelled, or null if they never were
 * @param ending why it stopped
 */
public record TraceData(
        String scheduler,
        String backend,
        boolean virtualTime,
        EventBuffer.Contents contents,
        long endTime,
        @Nullable Snapshot atStop,
        Ending ending) {
    /** Of both formats. A new field leaves it alone; a removed or changed one raises it. */
    static final int FORMAT_VERSION = 1;

    /**
     * How a run ended.
     *
     * @param kind "finished", "deadlock", "failure" or "exit"
     * @param message the report, or the exception with its stack, or empty
     */
    public record Ending(String kind, String message) {
        /** The JVM exited while the scheduler ran. */
        public static final Ending EXIT = new Ending("exit", "");

        /** Returns the ending of a run with this failure, or with none. */
        public static Ending of(@Nullable Throwable failure) {
            if (failure == null) return new Ending("finished", "");
            if (failure instanceof DeadlockException) return new Ending("deadlock", "" + failure.getMessage());
            return new Ending("failure", withStack(failure));
        }

        private static String withStack(Throwable failure) {
            var text = new StringWriter();
            try {
                failure.printStackTrace(new PrintWriter(text));
                return text.toString().stripTrailing();
            } catch (RuntimeException _) {
                return Text.describe(failure);
            }
        }
    }

    List<TaskInfo> tasksAtStop() {
        return atStop == null ? List.of() : atStop.tasks();
    }

    /** Writes the format that the file's name asks for. */
    public void writeTo(Path file) throws IOException {
        var timeline = new Timeline(contents.events(), endTime, tasksAtStop());
        try (Writer out =
                new BufferedWriter(new OutputStreamWriter(Files.newOutputStream(file), StandardCharsets.UTF_8))) {
            if (TraceFile.isPage(file)) new PageFormat(this, timeline, out).write();
            else new TraceEventFormat(this, timeline, out).write();
        }
    }
}
