package dev.weft.examples.chat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.chan.Signal;
import java.io.IOException;
import java.net.ServerSocket;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;

/** A quiet chat server on a free loopback port. Closing it stops the server, and throws if it has failed. */
final class Room implements AutoCloseable {
    final Scheduler scheduler;
    private final ServerSocket listener = ChatServer.listen(0);
    private final Signal stop = new Signal().shared();
    private final CompletableFuture<Boolean> served;

    Room(Backend backend, Limits limits) throws IOException {
        ((Logger) LoggerFactory.getLogger(Room.class.getPackageName())).setLevel(Level.WARN);
        scheduler = Scheduler.builder().backend(backend).start();
        served = scheduler.submit(() -> {
            new ChatServer(listener, limits, stop).serve();
            return true;
        });
    }

    Guest enter() throws IOException {
        return new Guest(port());
    }

    int port() {
        return listener.getLocalPort();
    }

    /** Returns whether any task of that client, or of any client with that prefix, is left. */
    boolean hasTasksOf(String name) {
        return scheduler.dump().contains("\"" + name);
    }

    @Override
    public void close() {
        try (scheduler) {
            stop.fire();
            served.join();
        }
    }
}
