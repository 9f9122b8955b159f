package dev.weft.internal.report;

import dev.weft.diagnostics.Counters;
import dev.weft.diagnostics.Snapshot;
import dev.weft.diagnostics.TaskInfo;
import dev.weft.diagnostics.WaitInfo;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The parts of a snapshot. Their lists must be immutable. */
public final class Records {
    private Records() {}

    /** See {@link TaskInfo}. */
    public record TaskRecord(
            long id,
            String name,
            State state,
            boolean isCancelled,
            boolean isTimed,
            Duration parkedFor,
            List<WaitInfo> waits,
            List<StackTraceElement> stack,
            @Nullable StackTraceElement site,
            @Nullable StackTraceElement startedAt)
            implements TaskInfo {
        @Override
        public String toString() {
            return Phrases.line(this);
        }
    }

    /** See {@link WaitInfo}. */
    public record WaitRecord(
            int primitiveId,
            String primitive,
            String operation,
            List<String> details,
            List<String> hints,
            List<Blocker> blockers)
            implements WaitInfo {
        @Override
        public String toString() {
            return Phrases.waitingFor(this);
        }
    }

    /**
     * See {@link WaitInfo.Blocker}.
     *
     * @param id a task's id, or the negative number that an outsider has in this snapshot
     */
    public record BlockerRecord(
            String label,
            long id,
            boolean hasEnded,
            boolean holds,
            String role,
            @Nullable StackTraceElement since) implements WaitInfo.Blocker {
        @Override
        public OptionalLong taskId() {
            return id < 0 ? OptionalLong.empty() : OptionalLong.of(id);
        }

        static long idOf(WaitInfo.Blocker blocker) {
            return ((BlockerRecord) blocker).id;
        }
    }

    /** See {@link Counters}. */
    public record CountersRecord(
            int getLiveTasks,
            long getEndedTasks,
            int getRunQueueLength,
            long getSwitches,
            long getStalls,
            long getSuspicions,
            long getFailures,
            int getPendingBlockingCalls)
            implements Counters {
        @Override
        public String toString() {
            return "%s, %s ready to run, %s ended, %s"
                    .formatted(
                            Phrases.count(getLiveTasks, "task", "tasks"),
                            Phrases.number(getRunQueueLength),
                            Phrases.number(getEndedTasks),
                            Phrases.count(getSwitches, "switch", "switches"));
        }
    }

    record StepRecord(TaskInfo task, WaitInfo waitsFor, List<Snapshot.Step> through) implements Snapshot.Step {}
}
