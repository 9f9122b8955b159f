package dev.weft.net;

import dev.weft.Body;
import dev.weft.Task;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerWaiter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * One machine of a {@link SimulatedNetwork}. A task belongs to the host of the task that started it, and a socket to
 * the host of the task that made it.
 *
 * <p>Call its methods in the run's tasks. Only {@link #restart} waits or sees cancellation.
 */
public final class SimulatedHost {
    // Each life of the host has a stack of its own, which also stands for the family of that life's tasks.
    private static final Operation CRASH = Operation.immediate("crash");
    private static final Operation RESTART = Operation.cancellable("restart");
    private static final Operation RESET = Operation.immediate("resetConnections");

    final SimulatedNetwork network;
    final int number;
    final InetAddress address;
    private final Guard guard = Guard.of("Host");
    private final List<Body<?>> programs = new ArrayList<>();
    private SimulatedStack stack;

    SimulatedHost(SimulatedNetwork network, int number, InetAddress address) {
        this.network = network;
        this.number = number;
        this.address = address;
        this.stack = new SimulatedStack(this);
        guard.name(name());
    }

    /** Returns its name, in lower case. */
    public String name() {
        return address.getHostName();
    }

    /** Returns the address of one of its ports. Unlike {@code new InetSocketAddress(name, port)}, it asks no resolver. */
    public InetSocketAddress address(int port) {
        return new InetSocketAddress(address, port);
    }

    /**
     * Starts a task on this host, under the host's name.
     *
     * @throws IllegalStateException if the host is down
     */
    public Task go(Body<?> body) {
        network.requireOwnRun();
        Objects.requireNonNull(body, "the task's body is null");
        if (stack.isDown()) throw new IllegalStateException(this + " has crashed. Call restart() on it first.");
        return network.simulation.go(stack, name(), body);
    }

    /** Starts a task on this host now, unless it is down, and another with the same body after each restart. */
    public void boot(Body<?> program) {
        network.requireOwnRun();
        programs.add(Objects.requireNonNull(program, "the program is null"));
        if (!stack.isDown()) go(program);
    }

    /**
     * Cuts the power. The host's sockets go dead, and then its tasks are cancelled, so their cleanup runs but reaches
     * nobody. Peers are not told: they meet silence, and a reset if they send something that arrives after a restart.
     * Does nothing if the host is down.
     *
     * @throws IllegalStateException for the host {@code "main"}
     */
    public void crash() {
        requireMortal();
        SchedulerWaiter.checkpoint(CRASH, guard);
        powerOff();
    }

    /**
     * Crashes the host if it is up, waits until its tasks have ended, and boots it with no sockets. If the caller is
     * cancelled in that wait, the host stays down.
     *
     * @throws IllegalStateException for the host {@code "main"}, and in one of the host's own tasks
     */
    public void restart() {
        requireMortal();
        if (network.stackOfCaller().host.equals(this)) {
            throw new IllegalStateException(
                    this + " cannot restart itself, since the crash ends the caller. Call it on another host.");
        }
        SchedulerWaiter.checkpoint(RESTART, guard);
        SimulatedStack ending = stack;
        for (List<Task> left = powerOff(); !left.isEmpty(); left = network.simulation.cancel(ending)) {
            left.forEach(Task::join);
        }
        if (!stack.equals(ending)) return; // another task restarted it meanwhile
        SimulatedStack life = new SimulatedStack(this);
        stack = life;
        List<Body<?>> booting = List.copyOf(programs);
        network.releaseWires();
        for (Body<?> program : booting) network.simulation.go(life, name(), program);
    }

    /** Resets each of the host's connections at both ends, at once. What is on its way is lost. */
    public void resetConnections() {
        network.requireOwnRun();
        SchedulerWaiter.checkpoint(RESET, guard);
        stack.resetConnections();
    }

    private void requireMortal() {
        network.requireOwnRun();
        if (equals(network.main)) {
            throw new IllegalStateException(this + " runs the test's body, and cannot crash. Run the code on a host of"
                    + " its own, with host(name).boot(...).");
        }
    }

    /** Returns the tasks that have yet to end. */
    private List<Task> powerOff() {
        stack.powerOff();
        return network.simulation.cancel(stack);
    }

    /** Returns the stack of its present life, or of its last if it is down. */
    SimulatedStack stack() {
        return stack;
    }

    /** Returns the host as messages show it: {@code Host "db"}. */
    @Override
    public String toString() {
        return guard.toString();
    }
}
