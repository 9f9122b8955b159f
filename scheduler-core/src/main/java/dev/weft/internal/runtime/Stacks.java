package dev.weft.internal.runtime;

import dev.weft.internal.engine.CarrierJob;
import java.util.function.Function;

/** Reads tasks' frames, innermost first. */
final class Stacks {
    static final StackTraceElement[] NO_FRAMES = {};

    private Stacks() {}

    /**
     * Returns a reader of a scheduler's tasks, for any one thread. A task that has no thread must be the caller, or be
     * kept from being resumed meanwhile.
     */
    static Function<TaskState, StackTraceElement[]> readerFor(SchedulerCore scheduler) {
        if (!(scheduler.dispatcher instanceof RunLoop loop)) {
            return task -> task.thread instanceof Thread own ? own.getStackTrace() : NO_FRAMES;
        }
        Function<CarrierJob, StackTraceElement[]> reader = loop.engine.stackReader();
        return task -> {
            if (task == Waiter.ofCaller()) return Thread.currentThread().getStackTrace();
            return task instanceof CarrierTask other && other.fiber != null ? reader.apply(other) : NO_FRAMES;
        };
    }
}
