package dev.weft.internal.sim;

import dev.weft.internal.loop.RunQueue;

/** The choice that a simulated loop is putting to its chooser. One object serves every choice of a run. */
final class Candidates implements Choice {
    /** What {@link #positionOf} returns for the running task, and for the clock. */
    static final int STAY = -1;

    static final int ADVANCE = -2;

    private final RunQueue queue;
    private Kind kind = Kind.NEXT;
    private int count;
    private long task;
    private boolean split;

    /** How many tasks at the front of the queue were woken at one instant. */
    int tiedTasks;

    Candidates(RunQueue queue) {
        this.queue = queue;
    }

    void offerTasks(Kind kind, long task, boolean withClock) {
        offer(kind, task, queue.size() + (kind == Kind.NEXT ? 0 : 1) + (withClock ? 1 : 0));
    }

    void offer(Kind kind, long task, int count) {
        this.kind = kind;
        this.task = task;
        this.count = count;
        this.split = false;
    }

    void offerSplit(long task, int bytes) {
        offer(Kind.CASE, task, bytes);
        split = true;
    }

    @Override
    public boolean isSplit() {
        return split;
    }

    /** Returns a pick's position in the run queue, {@link #STAY} or {@link #ADVANCE}. */
    int positionOf(int pick) {
        int queued = queue.size();
        if (kind == Kind.SWITCH) return pick <= queued ? pick - 1 : ADVANCE;
        if (pick < queued) return pick;
        return kind == Kind.YIELD && pick == queued ? STAY : ADVANCE;
    }

    @Override
    public Kind kind() {
        return kind;
    }

    @Override
    public int count() {
        return count;
    }

    @Override
    public int unforced() {
        return switch (kind) {
            case CASE -> split ? 1 : count;
            case SWITCH -> 1;
            case NEXT, YIELD -> Math.max(queue.size(), 1);
        };
    }

    @Override
    public int tied() {
        return switch (kind) {
            case CASE -> split ? 1 : count;
            case SWITCH -> 1;
            case NEXT, YIELD -> Math.max(tiedTasks, 1);
        };
    }

    @Override
    public long candidate(int pick) {
        if (kind == Kind.CASE) return pick;
        int position = positionOf(pick);
        if (position == ADVANCE) return CLOCK;
        return position == STAY ? task : queue.get(position).id();
    }

    @Override
    public long task() {
        return task;
    }
}
