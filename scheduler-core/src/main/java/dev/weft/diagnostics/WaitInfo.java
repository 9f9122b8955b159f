package dev.weft.diagnostics;

import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** One operation on one primitive in a {@link Snapshot}. All the tasks that wait for it have the same object. */
public interface WaitInfo {
    /** Returns a number for the primitive that no other has in this snapshot, whatever their names. */
    int primitiveId();

    /**
     * Returns the primitive as reports show it: {@code Mutex "savings"}, or {@code Chan#3} if it has no name. A JDK lock
     * has the identity hash that thread dumps show, as in {@code monitor Account@1b6d3586}.
     */
    String primitive();

    /** Returns the operation, such as {@code "lock"} or {@code "receive"}. */
    String operation();

    /** Returns what the primitive says of its state, such as {@code "count 2"}. */
    List<String> details();

    /** Returns what the primitive suggests checking if this wait never ends. */
    List<String> hints();

    /** Returns who is in the way. Channels and other primitives that nobody holds name none. */
    List<Blocker> blockers();

    /** A task or thread that holds the primitive, or that has to be served first. */
    interface Blocker {
        /** Returns it as reports show it: {@code "refund"} with its quotes, or {@code thread "main"}. */
        String label();

        /** Returns its id, if it is or was a task of the snapshot's scheduler. */
        OptionalLong taskId();

        /** Returns whether it has ended, and so will release nothing. */
        boolean hasEnded();

        /** Returns true for a holder, and false for a waiter that is ahead in the queue. */
        boolean holds();

        /** Returns how it holds, such as {@code "held for reading"}, or what waiter it is, such as {@code "writer"}. */
        String role();

        /** Returns where it took the primitive, or null except in a simulation's account of a failure. */
        @Nullable
        StackTraceElement since();
    }
}
