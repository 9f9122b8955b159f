package dev.weft.stress.soak;

import static dev.weft.stress.soak.Exercise.check;

import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.chan.Signal;
import dev.weft.scope.Group;
import dev.weft.stress.soak.Tally.Event;
import dev.weft.stress.soak.Worker.Form;
import dev.weft.sync.Once;
import dev.weft.sync.WaitGroup;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** Short tasks, spawned while their scheduler may be shutting down. Each one that is accepted runs exactly once. */
final class Jobs implements Exercise {
    private static final int MOST_UNFINISHED = 32;

    private final List<Host> hosts;
    private final int workers;
    private final AtomicLong accepted = new AtomicLong();
    private final AtomicLong ran = new AtomicLong();

    Jobs(List<Host> hosts, SplittableRandom random) {
        this.hosts = hosts;
        workers = random.nextInt(1, 5);
    }

    @Override
    public List<Role> roles() {
        return Collections.nCopies(workers, this::step);
    }

    private boolean step(Worker worker) {
        Scheduler scheduler = hosts.get(worker.random.nextInt(hosts.size())).scheduler();
        if (scheduler == null || accepted.get() - ran.get() > MOST_UNFINISHED) Weft.yieldNow();
        else if (worker.isTask() && worker.random.nextInt(4) == 0) runGroup(worker);
        else spawnAndWait(worker, scheduler);
        return worker.hasTime();
    }

    private void spawnAndWait(Worker worker, Scheduler scheduler) {
        var signal = new Signal();
        var group = new WaitGroup();
        // A task's primitive is closed to another scheduler until that has touched it.
        if (hosts.size() > 1) {
            signal.shared();
            group.shared();
        }
        var written = new boolean[1];
        group.add(1);
        Task job;
        try {
            job = scheduler.go(() -> {
                ran.incrementAndGet();
                written[0] = true;
                signal.fire();
                group.done();
            });
        } catch (RejectedExecutionException _) {
            Weft.yieldNow();
            return;
        }
        accept(worker);
        Form form = worker.form();
        boolean timed = form == Form.TIMED;
        boolean ended = true;
        switch (worker.random.nextInt(3)) {
            case 0 -> {
                if (timed) ended = signal.awaitWithin(worker.timeout());
                else signal.await();
            }
            case 1 -> {
                if (timed) ended = group.awaitWithin(worker.timeout());
                else group.await();
            }
            default -> {
                if (timed) ended = job.joinWithin(worker.timeout());
                else job.join();
            }
        }
        if (worker.count(form, ended)) check(written[0], "a wait ended before the job that it waited for");
    }

    private void runGroup(Worker worker) {
        var once = new Once();
        var firsts = new AtomicInteger();
        var unfinished = new AtomicInteger();
        try {
            Group.run(group -> {
                group.limit(2);
                for (int i = 0; i < 4; i++) {
                    group.go(() -> {
                        ran.incrementAndGet();
                        try {
                            once.run(firsts::incrementAndGet);
                            Weft.yieldNow();
                        } finally {
                            unfinished.decrementAndGet();
                        }
                    });
                    unfinished.incrementAndGet();
                    accept(worker);
                }
                if (worker.random.nextInt(4) == 0) group.cancel();
            });
        } finally {
            check(unfinished.get() == 0, "a group ended before its members");
            check(firsts.get() <= 1, "a Once ran twice");
        }
    }

    private void accept(Worker worker) {
        accepted.incrementAndGet();
        worker.tally.add(Event.JOBS, 1);
        worker.count();
    }

    @Override
    public void audit() {
        Exercise.checkEqual(accepted.get(), ran.get(), "jobs that ran");
    }
}
