package dev.weft.bench.programs;

import dev.weft.internal.engine.CarrierEngine;
import dev.weft.internal.engine.FiberTask;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The JVM's share of a workload: as many stacks and switches, with no scheduler and no channel. A loop resumes each
 * stack in turn, and that does nothing but count and suspend.
 */
final class BarePrograms implements Programs {
    private final CarrierEngine engine;
    private final List<Stack[]> parked = new ArrayList<>();
    private int turns;

    BarePrograms(CarrierEngine engine) {
        this.engine = engine;
    }

    @Override
    public void serve(Cell cell, Session session) {
        engine.prepare();
        IntSupplier batch = cell.workload() == Workload.PARKED ? () -> park(cell.operations()) : circle(cell);
        while (session.nextBatch()) {
            session.report(batch.getAsInt());
        }
    }

    private int park(int count) {
        parked.add(start(count, Long.MAX_VALUE));
        return resumeInTurn(parked.getLast(), 1);
    }

    private IntSupplier circle(Cell cell) {
        for (long end = System.nanoTime() + BlockingPrograms.REHEARSAL.toNanos(); System.nanoTime() < end; ) {
            var _ = resumeInTurn(start(100, 20), 21);
        }
        Stack[] stacks = start(cell.tasks(), Long.MAX_VALUE);
        int switchesEach = cell.workload() == Workload.PINGPONG ? 2 : 1;
        return () -> resumeInTurn(stacks, cell.operations() * switchesEach / stacks.length) / switchesEach;
    }

    private Stack[] start(int count, long turnsEach) {
        var stacks = new Stack[count];
        for (int k = 0; k < count; k++) {
            stacks[k] = new Stack(turnsEach);
            engine.start(stacks[k], null);
        }
        return stacks;
    }

    /** Returns how many turns were taken. */
    private int resumeInTurn(Stack[] stacks, int laps) {
        turns = 0;
        for (int lap = 0; lap < laps; lap++) {
            for (Stack stack : stacks) engine.resume(stack, stack.begun);
        }
        return turns;
    }

    private final class Stack implements FiberTask {
        private final long turnsInAll;
        private boolean begun;
        private @Nullable Thread thread;
        private @Nullable Object fiber;

        Stack(long turnsInAll) {
            this.turnsInAll = turnsInAll;
        }

        @Override
        public void run() {
            begun = true;
            for (long turn = 0; turn != turnsInAll; turn++) {
                turns++;
                engine.suspend(this);
            }
        }

        @Override
        public @Nullable String threadName() {
            return null;
        }

        @Override
        public @Nullable Thread thread() {
            return thread;
        }

        @Override
        public void thread(@Nullable Thread own) {
            thread = own;
        }

        @Override
        public @Nullable Object fiber() {
            return fiber;
        }

        @Override
        public void fiber(Object fiber) {
            this.fiber = fiber;
        }

        @Override
        public CarrierEngine engine() {
            return engine;
        }

        @Override
        public boolean requestResume() {
            return true; // every lap resumes it
        }
    }
}
