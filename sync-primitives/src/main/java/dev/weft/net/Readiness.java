package dev.weft.net;

import dev.weft.spi.Guard;

/** Where the callers of one socket wait: its guard, and a {@link Lane} for each direction. */
final class Readiness {
    final Guard guard;
    private final Lane in;
    private final Lane out;

    /** The socket above names the guard. It must be shared unless only tasks can end a wait. */
    Readiness(Guard guard) {
        this.guard = guard;
        in = new Lane(guard);
        out = new Lane(guard);
    }

    Lane lane(Direction direction) {
        return direction == Direction.IN ? in : out;
    }

    /**
     * From any thread, with no guard held, after the change: has the callers in one direction try again. Never switches.
     *
     * @return whether anyone was waiting
     */
    boolean signal(Direction direction) {
        return lane(direction).signal();
    }
}
