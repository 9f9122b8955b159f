package dev.weft.internal.sim;

import dev.weft.Task;
import dev.weft.internal.hooks.Observer;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerWaiter;
import org.jspecify.annotations.Nullable;

/** Tells two observers everything, in order. */
record ObserverPair(Observer first, Observer second) implements Observer {

    @Override
    public void spawned(Task task, SchedulerWaiter spawner) {
        first.spawned(task, spawner);
        second.spawned(task, spawner);
    }

    @Override
    public void started(Task task) {
        first.started(task);
        second.started(task);
    }

    @Override
    public void operation(Task task, Operation operation, @Nullable Guard guard) {
        first.operation(task, operation, guard);
        second.operation(task, operation, guard);
    }

    @Override
    public void refused(Task task, Operation operation, @Nullable Guard guard) {
        first.refused(task, operation, guard);
        second.refused(task, operation, guard);
    }

    @Override
    public void parking(Task task, Operation operation, @Nullable Guard guard) {
        first.parking(task, operation, guard);
        second.parking(task, operation, guard);
    }

    @Override
    public void readied(Task task, SchedulerWaiter waker) {
        first.readied(task, waker);
        second.readied(task, waker);
    }

    @Override
    public void woken(SchedulerWaiter task, SchedulerWaiter waker) {
        first.woken(task, waker);
        second.woken(task, waker);
    }

    @Override
    public void unparked(Task task, Outcome outcome) {
        first.unparked(task, outcome);
        second.unparked(task, outcome);
    }

    @Override
    public void switchedIn(Task task) {
        first.switchedIn(task);
        second.switchedIn(task);
    }

    @Override
    public void switchedOut(Task task) {
        first.switchedOut(task);
        second.switchedOut(task);
    }

    @Override
    public void jdkWaitEnded(Task task) {
        first.jdkWaitEnded(task);
        second.jdkWaitEnded(task);
    }

    @Override
    public void ended(Task task, @Nullable Throwable failure) {
        first.ended(task, failure);
        second.ended(task, failure);
    }
}
