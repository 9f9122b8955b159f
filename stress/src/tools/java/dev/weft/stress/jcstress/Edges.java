package dev.weft.stress.jcstress;

import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.chan.Chan;
import dev.weft.chan.Select;
import dev.weft.chan.Signal;
import dev.weft.futex.ParkingSpot;
import dev.weft.futex.WaitResult;
import dev.weft.scope.Context;
import dev.weft.sync.Cond;
import dev.weft.sync.Mutex;
import dev.weft.sync.Once;
import dev.weft.sync.Pool;
import dev.weft.sync.SingleFlight;
import dev.weft.sync.SyncMap;
import dev.weft.sync.Value;
import dev.weft.sync.WaitGroup;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressMeta;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

/** Each primitive's happens-before edge: whoever it lets through sees a plain write made before. */
public final class Edges {
    private static final int NOT_YET = -1;

    private Edges() {}

    @Outcome(id = "1", expect = Expect.ACCEPTABLE, desc = "Saw the write.")
    @Outcome(expect = Expect.FORBIDDEN, desc = "Was let through, and missed the write.")
    public static class Awaited {}

    @Outcome(id = "1", expect = Expect.ACCEPTABLE, desc = "Saw the write.")
    @Outcome(id = "-1", expect = Expect.ACCEPTABLE, desc = "Came too early.")
    @Outcome(expect = Expect.FORBIDDEN, desc = "Was let through, and missed the write.")
    public static class Polled {}

    /** A send, through the buffer. */
    @JCStressTest
    @JCStressMeta(Polled.class)
    @State
    public static class BufferedSend {
        final Chan<Boolean> channel = Chan.buffered(1);
        int data;

        @Actor
        public void publish() {
            data = 1;
            channel.send(true);
        }

        @Actor
        public void observe(I_Result result) {
            result.r1 = channel.tryReceive() != null ? data : NOT_YET;
        }
    }

    /** A send, from hand to hand. */
    @JCStressTest
    @JCStressMeta(Awaited.class)
    @State
    public static class UnbufferedSend {
        final Chan<Boolean> channel = Chan.unbuffered();
        int data;

        @Actor
        public void publish() {
            data = 1;
            channel.send(true);
        }

        @Actor
        public void observe(I_Result result) {
            channel.receive();
            result.r1 = data;
        }
    }

    /** A receive happens-before the return of the send that it completes. */
    @JCStressTest
    @JCStressMeta(Awaited.class)
    @State
    public static class UnbufferedReceive {
        final Chan<Boolean> channel = Chan.unbuffered();
        int data;

        @Actor
        public void publish() {
            data = 1;
            channel.receive();
        }

        @Actor
        public void observe(I_Result result) {
            channel.send(true);
            result.r1 = data;
        }
    }

    /** A close. */
    @JCStressTest
    @JCStressMeta(Awaited.class)
    @State
    public static class Close {
        final Chan<Boolean> channel = Chan.unbuffered();
        int data;

        @Actor
        public void publish() {
            data = 1;
            channel.close();
        }

        @Actor
        public void observe(I_Result result) {
            channel.receiveOrNull();
            result.r1 = data;
        }
    }

    /** Two selects that list the same channels in opposite orders. */
    @JCStressTest
    @JCStressMeta(Awaited.class)
    @State
    public static class Selects {
        final Chan<Boolean> left = Chan.unbuffered();
        final Chan<Boolean> right = Chan.unbuffered();
        int data;

        @Actor
        public void publish() {
            data = 1;
            Select.select(left.sending(true), right.sending(true));
        }

        @Actor
        public void observe(I_Result result) {
            Select.select(right.receiving(), left.receiving());
            result.r1 = data;
        }
    }

    /** A Signal's fire. */
    @JCStressTest
    @JCStressMeta(Awaited.class)
    @State
    public static class Fire {
        final Signal signal = new Signal();
        int data;

        @Actor
        public void publish() {
            data = 1;
            signal.fire();
        }

        @Actor
        public void observe(I_Result result) {
            signal.await();
            result.r1 = data;
        }
    }

    /** A Context's cancel. */
    @JCStressTest
    @JCStressMeta(Awaited.class)
    @State
    public static class Cancel {
        final Context.Cancellable context = Context.background().withCancel();
        int data;

        @Actor
        public void publish() {
            data = 1;
            context.cancel();
        }

        @Actor
        public void observe(I_Result result) {
            context.await();
            result.r1 = data;
        }
    }

    /** A WaitGroup's done. */
    @JCStressTest
    @JCStressMeta(Awaited.class)
    @State
    public static class Done {
        final WaitGroup group = new WaitGroup();

        {
            group.add(1);
        }

        int data;

        @Actor
        public void publish() {
            data = 1;
            group.done();
        }

        @Actor
        public void observe(I_Result result) {
            group.await();
            result.r1 = data;
        }
    }

    /** A Cond's signal, sent without the lock and after the last unlock. */
    @JCStressTest
    @JCStressMeta(Polled.class)
    @State
    public static class CondSignal {
        final Mutex mutex = new Mutex();
        final Cond cond = new Cond(mutex);
        boolean late;
        int data;

        @Actor
        public void publish() {
            try (var _ = mutex.hold()) {
                late = true;
            }
            data = 1;
            cond.signal();
        }

        @Actor
        public void observe(I_Result result) {
            try (var _ = mutex.hold()) {
                boolean waits = !late;
                if (waits) cond.await();
                result.r1 = waits ? data : NOT_YET;
            }
        }
    }

    /** A ParkingSpot's wake, which is also never missed after a store. */
    @JCStressTest
    @JCStressMeta(Polled.class)
    @State
    public static class Wake {
        static final VarHandle WORD = ValueLayout.JAVA_INT.varHandle();
        final MemorySegment memory = MemorySegment.ofArray(new int[1]);
        final ParkingSpot spot = ParkingSpot.over(memory);
        int data;

        @Actor
        public void publish() {
            WORD.setVolatile(memory, 0L, 1);
            data = 1;
            spot.wake(0, 1);
        }

        @Actor
        public void observe(I_Result result) {
            result.r1 = spot.wait32(0, 0) == WaitResult.WOKEN ? data : NOT_YET;
        }
    }

    /** A Value's store. */
    @JCStressTest
    @JCStressMeta(Polled.class)
    @State
    public static class Store {
        final Value<Boolean> value = new Value<>();
        int data;

        @Actor
        public void publish() {
            data = 1;
            value.store(true);
        }

        @Actor
        public void observe(I_Result result) {
            result.r1 = value.load() != null ? data : NOT_YET;
        }
    }

    /** A SyncMap's put. */
    @JCStressTest
    @JCStressMeta(Polled.class)
    @State
    public static class MapPut {
        final SyncMap<Integer, Boolean> map = new SyncMap<>();
        int data;

        @Actor
        public void publish() {
            data = 1;
            map.put(1, true);
        }

        @Actor
        public void observe(I_Result result) {
            result.r1 = map.get(1) != null ? data : NOT_YET;
        }
    }

    /** A Pool's put. */
    @JCStressTest
    @JCStressMeta(Polled.class)
    @State
    public static class PoolPut {
        final Pool<Boolean> pool = new Pool<>(() -> false);
        int data;

        @Actor
        public void publish() {
            data = 1;
            pool.put(true);
        }

        @Actor
        public void observe(I_Result result) {
            result.r1 = pool.get() ? data : NOT_YET;
        }
    }

    /** The end of a Once's action, whichever actor runs it. A second run would count to 2. */
    @JCStressTest
    @JCStressMeta(Awaited.class)
    @State
    public static class OnceRun {
        final Once once = new Once();
        int data;

        @Actor
        public void publish() {
            once.run(() -> data++);
        }

        @Actor
        public void observe(I_Result result) {
            once.run(() -> data++);
            result.r1 = data;
        }
    }

    /** The end of a SingleFlight's call, for a caller that joined it. */
    @JCStressTest
    @JCStressMeta(Polled.class)
    @State
    public static class SharedCall {
        final SingleFlight<Integer, Boolean> flight = new SingleFlight<>();
        int data;

        @Actor
        public void publish() {
            flight.call(1, () -> {
                data = 1;
                return true;
            });
        }

        @Actor
        public void observe(I_Result result) {
            result.r1 = flight.call(1, () -> false) ? data : NOT_YET;
        }
    }

    /** A spawn from outside and a join: the task passes on what its spawner wrote. */
    @JCStressTest
    @JCStressMeta(Awaited.class)
    @State
    public static class SpawnAndJoin {
        static final Scheduler SCHEDULER = Scheduler.builder().start();
        final Chan<Task> spawned = Chan.buffered(1);
        int given;
        int data;

        @Actor
        public void publish() {
            given = 1;
            spawned.send(SCHEDULER.go(() -> data = given));
        }

        @Actor
        public void observe(I_Result result) {
            spawned.receive().join();
            result.r1 = data;
        }
    }
}
