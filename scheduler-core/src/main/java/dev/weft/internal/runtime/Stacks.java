package dev.weft.internal.runtime;

import dev.weft.internal.engine.CarrierJob;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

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
        Function<TaskState, StackTraceElement[]> reader = whileHolding(
                loop, loop.carrier.running, () -> Thread.currentThread().getStackTrace());
        // A task that reads can wait in the JDK on the way, and its loop can give up on it and the others meanwhile.
        return task -> loop.isCallerOnCarrier() ? reader.apply(task) : of(task);
    }

    /** Returns a reader for someone who keeps the loop from resuming any task while one is being read. */
    static Function<TaskState, StackTraceElement[]> whileHolding(
            RunLoop loop, @Nullable CarrierTask running, Supplier<StackTraceElement[]> framesOfRunning) {
        Function<CarrierJob, StackTraceElement[]> reader = loop.engine.stackReader();
        return task -> {
            if (task == running) return framesOfRunning.get();
            return task instanceof CarrierTask away && away.fiber != null ? reader.apply(away) : NO_FRAMES;
        };
    }
}
