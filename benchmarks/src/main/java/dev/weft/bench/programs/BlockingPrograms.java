package dev.weft.bench.programs;

import dev.weft.Body;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;

/**
 * The workloads for every library that offers blocking calls in Java. A JVM loads just one subclass and nothing wraps
 * a channel, so the compiler reduces each abstract method to the library's own call. Each workload returns the number
 * of operations that came out right.
 *
 * @param <C> the library's channel
 */
abstract class BlockingPrograms<C> implements Programs {
    private static final Duration NEVER_REACHED = Duration.ofMinutes(1);
    static final Duration REHEARSAL = Duration.ofSeconds(1);
    static final Duration TIME_TO_PARK = Duration.ofMillis(50);
    private static final int ECHO_BYTES = 64;

    /** Both libraries' type for a task's code at once, so that neither pays for an adapter. */
    interface Job extends Runnable, Body<RuntimeException> {
        @Override
        void run();
    }

    interface Latch {
        void countDown();

        void await();
    }

    /** Where a library's sockets come from. */
    record Sockets(SocketFactory clients, ServerSocketFactory servers) {
        static final Sockets OF_JDK = new Sockets(SocketFactory.getDefault(), ServerSocketFactory.getDefault());
    }

    abstract void runMain(Job main) throws Exception;

    abstract void go(Job job);

    abstract C channel(int capacity);

    abstract void send(C channel, Object value);

    abstract Object receive(C channel);

    abstract Object receiveWithin(C channel, Duration timeout);

    /** Each call of the result selects one value from any of the channels. */
    abstract IntSupplier selector(List<C> channels);

    abstract Lock lock();

    abstract Latch latch(int count);

    abstract void sleep(Duration duration);

    abstract void yieldNow();

    abstract Sockets sockets();

    @Override
    public final void serve(Cell cell, Session session) throws Exception {
        runMain(() -> {
            IntSupplier batch = prepare(cell.workload(), cell.tasks(), cell.operations());
            while (session.nextBatch()) {
                session.report(batch.getAsInt());
            }
        });
    }

    private IntSupplier prepare(Workload workload, int tasks, int n) {
        return switch (workload) {
            case PINGPONG, TRACED -> () -> pingpong(n, false);
            case TIMED -> () -> pingpong(n, true);
            case STREAM0 -> () -> stream(0, n);
            case STREAM128 -> () -> stream(128, n);
            case HANDOFF -> () -> handoff(n);
            case SELECT4 -> () -> select4(n);
            case MUTEX -> () -> mutex(n);
            case POOL -> () -> pool(tasks, n);
            case CONTENDED -> () -> contended(tasks, n);
            case SPAWN, SPAWN1M -> () -> spawn(tasks, n);
            case SLEEPERS -> () -> sleepers(tasks, n);
            case SKYNET -> () -> skynet(n);
            case RING1000, RING100K, RING1M -> ring(tasks, n);
            case ECHO1, ECHO1000 -> echo(sockets(), tasks / 2, n);
            case JDK_ECHO -> echo(Sockets.OF_JDK, tasks / 2, n);
            case IDLE_SOCKET -> () -> idleSockets(n);
            case PARKED, MILLION -> () -> park(n);
            case IDLE -> idle(n);
            default -> throw new IllegalArgumentException(workload + " belongs to the test kit");
        };
    }

    private int pingpong(int n, boolean timed) {
        C ping = channel(0);
        C pong = channel(0);
        go(() -> {
            for (int i = 0; i < n; i++) {
                send(pong, receive(ping));
            }
        });
        int right = 0;
        for (int i = 0; i < n; i++) {
            send(ping, i & TOKEN_MASK);
            int reply = (int) (timed ? receiveWithin(pong, NEVER_REACHED) : receive(pong));
            right += reply == (i & TOKEN_MASK) ? 1 : 0;
        }
        return right;
    }

    private int stream(int capacity, int n) {
        C values = channel(capacity);
        go(() -> produce(values, n));
        return consume(values, n);
    }

    private int handoff(int n) {
        C values = channel(0);
        Thread.ofPlatform().daemon().start(() -> produce(values, n));
        return consume(values, n);
    }

    private void produce(C values, int n) {
        for (int i = 0; i < n; i++) {
            send(values, i & TOKEN_MASK);
        }
    }

    private int consume(C values, int n) {
        int right = 0;
        for (int i = 0; i < n; i++) {
            right += (int) receive(values) == (i & TOKEN_MASK) ? 1 : 0;
        }
        return right;
    }

    private int select4(int n) {
        List<C> channels = Stream.generate(() -> channel(16)).limit(4).toList();
        for (int k = 0; k < 4; k++) {
            int producer = k;
            C values = channels.get(k);
            go(() -> {
                for (int i = 0; i < n / 4; i++) {
                    send(values, producer);
                }
            });
        }
        IntSupplier select = selector(channels);
        int[] received = new int[4];
        for (int i = 0; i < n; i++) {
            received[select.getAsInt()]++;
        }
        return Arrays.stream(received).filter(count -> count == n / 4).sum();
    }

    private int mutex(int n) {
        Lock lock = lock();
        int count = 0;
        for (int i = 0; i < n; i++) {
            lock.lock();
            try {
                count++;
            } finally {
                lock.unlock();
            }
        }
        return lock.tryLock() ? count : 0;
    }

    private int pool(int workers, int n) {
        C jobs = channel(128);
        Latch done = latch(workers);
        int[] right = new int[workers];
        for (int k = 0; k < workers; k++) {
            int slot = k;
            go(() -> {
                for (int job = (int) receive(jobs); job != Computation.NO_MORE; job = (int) receive(jobs)) {
                    right[slot] += Computation.comesOutRight(job) ? 1 : 0;
                }
                done.countDown();
            });
        }
        produce(jobs, n);
        for (int k = 0; k < workers; k++) {
            send(jobs, Computation.NO_MORE);
        }
        done.await();
        return Arrays.stream(right).sum();
    }

    private int contended(int tasks, int n) {
        Lock lock = lock();
        Latch done = latch(tasks);
        int[] count = {0};
        for (int k = 0; k < tasks; k++) {
            go(() -> {
                for (int i = 0; i < n / tasks; i++) {
                    lock.lock();
                    try {
                        int before = count[0];
                        yieldNow();
                        count[0] = before + 1;
                    } finally {
                        lock.unlock();
                    }
                }
                done.countDown();
            });
        }
        done.await();
        return count[0];
    }

    private int spawn(int tasks, int n) {
        int[] runs = new int[tasks];
        for (int wave = 0; wave < n / tasks; wave++) {
            Latch done = latch(tasks);
            for (int k = 0; k < tasks; k++) {
                int slot = k;
                go(() -> {
                    runs[slot]++;
                    done.countDown();
                });
            }
            done.await();
        }
        return Arrays.stream(runs).sum();
    }

    private int sleepers(int tasks, int n) {
        var nap = Duration.ofMillis(1);
        int[] naps = new int[tasks];
        Latch done = latch(tasks);
        for (int k = 0; k < tasks; k++) {
            int slot = k;
            go(() -> {
                for (int i = 0; i < n / tasks; i++) {
                    sleep(nap);
                    naps[slot]++;
                }
                done.countDown();
            });
        }
        done.await();
        return Arrays.stream(naps).sum();
    }

    private int skynet(int leaves) {
        C total = channel(1);
        sumRange(total, 0, leaves);
        return (long) receive(total) == leaves * (leaves - 1L) / 2 ? leaves : 0;
    }

    private void sumRange(C parent, long first, long size) {
        if (size == 1) {
            send(parent, first);
            return;
        }
        C children = channel(10);
        long share = size / 10;
        for (int k = 0; k < 10; k++) {
            long start = first + k * share;
            go(() -> sumRange(children, start, share));
        }
        long sum = 0;
        for (int k = 0; k < 10; k++) {
            sum += (long) receive(children);
        }
        send(parent, sum);
    }

    private IntSupplier ring(int tasks, int n) {
        // A task that starts in the interpreter leaves it only after thousands of laps, so the ring that is timed
        // is built once short-lived ones have had its code compiled.
        for (long end = System.nanoTime() + REHEARSAL.toNanos(); System.nanoTime() < end; ) {
            var _ = ring(100, 20, 20).getAsInt();
        }
        return ring(tasks, n / tasks, Long.MAX_VALUE);
    }

    private IntSupplier ring(int tasks, int lapsPerBatch, long lapsInAll) {
        C first = channel(0);
        C tail = first;
        for (int k = 1; k < tasks; k++) {
            C in = tail;
            C out = channel(0);
            go(() -> {
                for (long lap = 0; lap != lapsInAll; lap++) {
                    send(out, ((int) receive(in) + 1) & TOKEN_MASK);
                }
            });
            tail = out;
        }
        C last = tail;
        return () -> {
            int right = 0;
            for (int lap = 0; lap < lapsPerBatch; lap++) {
                send(first, 1);
                right += (int) receive(last) == (tasks & TOKEN_MASK) ? tasks : 0;
            }
            return right;
        };
    }

    private IntSupplier echo(Sockets sockets, int connections, int n) {
        List<Socket> clients = connect(sockets, connections);
        return () -> {
            int[] right = new int[connections];
            Latch done = latch(connections);
            for (int k = 0; k < connections; k++) {
                int slot = k;
                go(() -> {
                    right[slot] = ask(clients.get(slot), n / connections);
                    done.countDown();
                });
            }
            done.await();
            return Arrays.stream(right).sum();
        };
    }

    /** Leaves a task reading at each end of each connection. All have read once, so every buffer has been made. */
    private int idleSockets(int count) {
        int right = 0;
        for (Socket client : connect(sockets(), count / 2)) {
            right += 2 * ask(client, 1);
            go(() -> answer(client));
        }
        sleep(TIME_TO_PARK);
        return right;
    }

    private List<Socket> connect(Sockets sockets, int connections) {
        var clients = new ArrayList<Socket>();
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket listener = sockets.servers().createServerSocket(0, 0, loopback)) {
            for (int k = 0; k < connections; k++) {
                clients.add(sockets.clients().createSocket(loopback, listener.getLocalPort()));
                Socket accepted = listener.accept();
                // Go's default.
                clients.getLast().setTcpNoDelay(true);
                accepted.setTcpNoDelay(true);
                go(() -> answer(accepted));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return clients;
    }

    private static void answer(Socket socket) {
        byte[] message = new byte[ECHO_BYTES];
        try (socket;
                var in = socket.getInputStream();
                var out = socket.getOutputStream()) {
            while (in.readNBytes(message, 0, ECHO_BYTES) == ECHO_BYTES) {
                out.write(message);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static int ask(Socket socket, int times) {
        byte[] request = new byte[ECHO_BYTES];
        byte[] reply = new byte[ECHO_BYTES];
        int right = 0;
        try {
            var in = socket.getInputStream();
            var out = socket.getOutputStream();
            for (int i = 1; i <= times; i++) {
                Arrays.fill(request, (byte) i);
                out.write(request);
                right += in.readNBytes(reply, 0, ECHO_BYTES) == ECHO_BYTES && Arrays.equals(request, reply) ? 1 : 0;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return right;
    }

    private int park(int tasks) {
        C silent = channel(0);
        Latch started = latch(tasks);
        int[] woken = {0};
        Job waiter = () -> {
            started.countDown();
            receive(silent);
            woken[0]++;
        };
        for (int k = 0; k < tasks; k++) {
            go(waiter);
        }
        started.await();
        sleep(TIME_TO_PARK);
        return tasks - woken[0];
    }

    private IntSupplier idle(int tasks) {
        int parked = park(tasks);
        return () -> {
            sleep(Probe.IDLE_WINDOW.multipliedBy(2).plusSeconds(1));
            return parked;
        };
    }
}
