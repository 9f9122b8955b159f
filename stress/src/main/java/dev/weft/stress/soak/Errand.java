package dev.weft.stress.soak;

import static java.nio.file.StandardOpenOption.APPEND;

import dev.weft.Body;
import dev.weft.Weft;
import dev.weft.chan.Signal;
import dev.weft.scope.Group;
import dev.weft.spi.SchedulerWaiter;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A task's work, and the cleanup that it owes however that ends. Whoever runs it must cancel it sooner or later. */
final class Errand {
    private enum Work {
        WEFT_WAIT,
        JDK_SLEEP,
        SOCKET_READ,
        BLOCKING_LOOP,
        BLOCKING_WITH_ON_CANCEL,
        /** This and the next may end by themselves, so the cancel can land anywhere, also in the cleanup. */
        ABANDONABLE,
        YIELD
    }

    private enum Cover {
        NONE,
        UNCANCELLABLE,
        SHIELDED_GROUP,
        BLOCKING
    }

    /** What the abandonable body and the audit race for, since a body that was withdrawn owes nothing. */
    private enum Stray {
        NOT_BEGUN,
        BEGUN,
        CALLED_OFF
    }

    private final Path file;
    private final SplittableRandom random;
    private final Debt strayDebt = new Debt("an abandonable body", true);
    private final AtomicReference<Stray> stray = new AtomicReference<>(Stray.NOT_BEGUN);
    private volatile @Nullable Wire wire;
    private volatile @Nullable Debt debt;
    private volatile @Nullable Exception endOfWork;

    Errand(Path file, SplittableRandom random) {
        this.file = file;
        this.random = random;
    }

    void run() throws Exception {
        boolean virtual = Thread.currentThread().isVirtual();
        Work work = pick(List.of(Work.values()));
        // A JDK wait on a bare continuation would stop every task, the canceller too.
        boolean mayWaitInJdk = virtual || SchedulerWaiter.current().carrier() == null;
        if (!mayWaitInJdk && (work == Work.JDK_SLEEP || work == Work.SOCKET_READ)) work = Work.WEFT_WAIT;
        Cover cover = pick(List.of(Cover.values()));
        if (cover == Cover.NONE && (work == Work.ABANDONABLE || work == Work.YIELD)) cover = Cover.BLOCKING;
        boolean asChannel = !virtual || random.nextBoolean();
        Wire opened = Weft.blocking(() -> open(asChannel));
        AutoCloseable cleanup = planCleanup(work, cover, opened);
        if (random.nextBoolean()) {
            try (cleanup) {
                work(work, opened);
            }
        } else {
            try {
                work(work, opened);
            } finally {
                cleanup.close();
            }
        }
    }

    private Wire open(boolean asChannel) throws IOException {
        Wire opened = Wire.open(asChannel);
        wire = opened;
        return opened;
    }

    private void work(Work work, Wire opened) throws Exception {
        try {
            switch (work) {
                case WEFT_WAIT -> new Signal().shared().await();
                case JDK_SLEEP -> Thread.sleep(Duration.ofDays(1));
                case SOCKET_READ -> opened.read();
                case BLOCKING_LOOP -> {
                    while (true) Weft.blocking(Errand::napUninterrupted);
                }
                case BLOCKING_WITH_ON_CANCEL -> Weft.blocking(opened::read, opened.near()::close);
                case ABANDONABLE -> leaveToStray();
                case YIELD -> Weft.yieldNow();
            }
        } catch (Exception e) {
            endOfWork = e;
            throw e;
        }
    }

    private static void napUninterrupted() {
        LockSupport.parkNanos(20_000);
        Exercise.check(!Thread.currentThread().isInterrupted(), "the body of a blocking call was interrupted");
    }

    private void leaveToStray() {
        long nanos = random.nextLong(1_000_000);
        boolean fails = random.nextInt(4) == 0;
        try {
            Weft.abandonable(() -> {
                if (!stray.compareAndSet(Stray.NOT_BEGUN, Stray.BEGUN)) return;
                LockSupport.parkNanos(nanos);
                strayDebt.pay(() -> {
                    if (fails) throw new SocketException("Broken pipe");
                    append(strayDebt);
                });
            });
        } catch (IOException e) {
            // Heard here, because a finally block that fails would replace it.
            Exercise.check(Debt.hear(e), "abandonable threw what its body did not: " + e);
        }
    }

    private AutoCloseable planCleanup(Work work, Cover cover, Wire opened) {
        boolean toSocket = random.nextBoolean();
        IOException sabotage = random.nextInt(4) == 0 ? lookAlike(cover) : null;
        // Ending a read closes its socket. The JDK also leaves the interrupt flag set, which closes a bare channel.
        boolean mayFail = sabotage != null
                || (work == Work.SOCKET_READ && (toSocket || cover == Cover.NONE))
                || (work == Work.BLOCKING_WITH_ON_CANCEL && toSocket);
        var owed = new Debt((toSocket ? "a socket" : "a file") + " write after " + work + ", cover " + cover, mayFail);
        debt = owed;
        Body<IOException> write = () -> owed.pay(() -> {
            if (sabotage != null) throw sabotage;
            if (toSocket) opened.near().getOutputStream().write(owed.bytes());
            else append(owed);
        });
        return switch (cover) {
            case NONE -> write::run;
            case UNCANCELLABLE -> () -> Weft.uncancellable(write);
            case SHIELDED_GROUP -> () -> Weft.uncancellable(() -> Group.<IOException>run(group -> group.go(write)));
            case BLOCKING -> () -> Weft.blocking(write);
        };
    }

    /** Returns a real failure that a careless judge would take for the cancellation. */
    private IOException lookAlike(Cover cover) {
        boolean shielded = cover == Cover.UNCANCELLABLE || cover == Cover.SHIELDED_GROUP;
        return switch (random.nextInt(shielded ? 4 : 3)) {
            case 0 -> new SocketTimeoutException("Read timed out");
            case 1 -> new SocketException("Connection reset");
            case 2 -> new IOException("The commit failed", new SocketException("Broken pipe"));
            default -> new InterruptedIOException("timeout");
        };
    }

    private void append(Debt owed) throws IOException {
        try (var channel = FileChannel.open(file, APPEND)) {
            channel.write(ByteBuffer.wrap(owed.bytes()));
        }
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Returns whether this is the exception with which its work ended. */
    boolean endedWith(Exception thrown) {
        return Objects.equals(thrown, endOfWork);
    }

    /** Once its task has ended: waits for what it left running, and returns everything that it owed. */
    List<Debt> debts(Duration patience) {
        var debts = new ArrayList<Debt>();
        Exercise.check((wire == null) == (debt == null), "a blocking call ran, and its result was dropped");
        if (debt instanceof Debt owed) debts.add(owed);
        if (!stray.compareAndSet(Stray.NOT_BEGUN, Stray.CALLED_OFF)) {
            strayDebt.awaitEnd(patience);
            debts.add(strayDebt);
        }
        return debts;
    }

    /** Closes its connection, and returns what arrived over it. */
    byte[] drain() throws IOException {
        return wire instanceof Wire opened ? opened.drain() : new byte[0];
    }
}
