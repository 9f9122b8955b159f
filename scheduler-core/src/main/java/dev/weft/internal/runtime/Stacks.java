package dev.weft.internal.runtime;

import dev.weft.internal.engine.CarrierJob;
import java.util.function.Function;

/** Reads tasks' frames, innermost first. */
final class Stacks {
    static final StackTraceElement[] NO_FRAMES = {};

    private Stacks() {}

    /** From any thread. A task without a thread must be the caller, or be kept from being resumed meanwhile. */
    static StackTraceElement[] of(TaskState task) {
        if (task == Waiter.ofCaller()) return Thread.currentThread().getStackTrace();
        if (task.thread instanceof Thread own) return own.getStackTrace();
        return task instanceof CarrierTask shared && shared.fiber != null
                ? shared.loop.engine.stackReader().apply(shared)
                : NO_FRAMES;
    }

    /** Returns the fastest way for the caller to read many of a scheduler's tasks. */
    static Function<TaskState, StackTraceElement[]> readerFor(SchedulerCore scheduler) {
        if (!(scheduler.dispatcher instanceof RunLoop loop) || !loop.isCallerOnCarrier()) return Stacks::of;
        Function<CarrierJob, StackTraceElement[]> reader = loop.engine.stackReader();
        // Only having the carrier proves that no other task runs. It is asked each time, since a task that reads can
        // wait in the JDK on the way, and its loop can hand it and the others to the JDK's scheduler meanwhile.
        return task -> loop.isCallerOnCarrier()
                        && task != loop.carrier.running
                        && task instanceof CarrierTask away
                        && away.fiber != null
                ? reader.apply(away)
                : of(task);
    }
}
