package dev.weft.sync;

/** A handshake: those who come to pass it park, cancellably, until it is opened. */
final class Gate {
    private final WaitGroup closed = new WaitGroup();

    Gate() {
        closed.add(1);
    }

    void pass() {
        closed.await();
    }

    void open() {
        closed.done();
    }
}
