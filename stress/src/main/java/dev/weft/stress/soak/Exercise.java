package dev.weft.stress.soak;

import java.util.List;

/**
 * Some primitives, the roles that share them for one round, and the books that must balance afterwards. The roles form a
 * correct program: it ends without any timeout or cancel, and also when any of them leaves at any wait.
 */
interface Exercise {
    /** What one worker does, on whatever kind of task or thread it is given. */
    interface Role {
        /** Does a few operations, and returns whether there is more to do. */
        boolean step(Worker worker) throws InterruptedException;

        /** Called once, however the worker ends. */
        default void leave() {}
    }

    List<Role> roles();

    /** Checks the books, once every worker has ended. */
    void audit();

    static void check(boolean holds, String otherwise) {
        if (!holds) throw new AssertionError(otherwise);
    }

    static void checkEqual(long expected, long actual, String what) {
        if (expected != actual) throw new AssertionError(what + ": expected " + expected + ", but found " + actual);
    }
}
