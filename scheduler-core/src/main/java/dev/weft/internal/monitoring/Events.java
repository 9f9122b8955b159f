package dev.weft.internal.monitoring;

import dev.weft.diagnostics.Snapshot;
import dev.weft.diagnostics.TaskInfo;
import dev.weft.internal.report.Phrases;
import dev.weft.internal.report.Stall;
import dev.weft.internal.report.UserFrames;
import dev.weft.internal.util.Text;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/** The event types. Names are escaped as in reports, since {@code jfr print} writes strings to a terminal as they are. */
final class Events {
    private Events() {}

    /** The recording thread is the watchdog's, so its own stack would mislead. */
    @Category("Weft")
    @StackTrace(false)
    abstract static class SchedulerEvent extends Event {
        @Label("Scheduler")
        @Nullable
        String scheduler;
    }

    abstract static class TaskEvent extends SchedulerEvent {
        @Label("Task")
        @Nullable
        String task;

        @Label("Task Id")
        long taskId;

        @Label("Site")
        @Description("The innermost line of the program's own code")
        @Nullable
        String site;

        @Label("Lasted")
        @Description("How long it had lasted when it was noticed")
        @Timespan(Timespan.MILLISECONDS)
        long lasted;

        final void identify(String schedulerName, long id, String name, @Nullable StackTraceElement frame) {
            scheduler = Text.oneLine(schedulerName);
            taskId = id;
            task = Text.oneLine(name);
            site = frame == null ? null : Text.oneLine(UserFrames.format(frame));
        }
    }

    @Name("dev.weft.LongPark")
    @Label("Long Park")
    @Description("A task has been in one wait for longer than the threshold")
    static final class LongPark extends TaskEvent {
        private static final LongPark PROBE = new LongPark();

        @Label("Wait")
        @Nullable
        String waitsFor;

        static boolean isWanted() {
            return PROBE.isEnabled();
        }

        static void record(String scheduler, TaskInfo task) {
            var event = new LongPark();
            event.identify(scheduler, task.id(), task.name(), task.site());
            event.lasted = task.parkedFor().toMillis();
            event.waitsFor = Phrases.line(task);
            event.commit();
        }
    }

    @Name("dev.weft.Stall")
    @Label("Stall")
    @Description("A task has kept the carrier from others for longer than the threshold")
    static final class CarrierStall extends TaskEvent {
        @Label("Likely Cause")
        @Nullable
        String cause;

        static void record(Stall stall, long taskId, String taskName) {
            var event = new CarrierStall();
            event.identify(stall.scheduler(), taskId, taskName, stall.site());
            event.lasted = stall.lasted().toMillis();
            event.cause = Text.oneLine(stall.cause().words());
            event.commit();
        }
    }

    @Name("dev.weft.Deadlock")
    @Label("Deadlock")
    @Description("A deadlock was proven or is suspected")
    static final class Deadlock extends SchedulerEvent {
        @Label("Proven")
        boolean proven;

        @Label("Tasks")
        int tasks;

        @Label("Report")
        @Nullable
        String report;

        static void record(Snapshot snapshot, boolean proven, String report) {
            var event = new Deadlock();
            event.scheduler = Text.oneLine(snapshot.schedulerName());
            event.proven = proven;
            event.tasks = snapshot.tasks().size();
            event.report = report;
            event.commit();
        }
    }
}
