package dev.weft.test;

import static dev.weft.Weft.go;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.Body;
import dev.weft.net.Net;
import dev.weft.net.SimulatedHost;
import dev.weft.net.SimulatedNetwork;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;

/** What the tests of the simulated network share. */
final class Peers {
    static final int PORT = 7;

    private Peers() {}

    /** Tries a few dozen preemptive schedules, and cancels the servers afterwards. */
    static void explore(Body<?> body) {
        Explorer.options().preemptive().allowLeftovers().runs(40).explore(body);
    }

    static SimulatedNetwork network() {
        return SimulatedNetwork.current();
    }

    /** Returns a host that echoes on {@link #PORT}, also after a restart. */
    static SimulatedHost echoHost(String name) {
        SimulatedHost host = network().host(name);
        host.boot(() -> {
            try (ServerSocket listener = Net.listen(host.address(PORT))) {
                while (true) {
                    Socket socket = listener.accept();
                    go("echo", () -> echo(socket));
                }
            }
        });
        return host;
    }

    private static void echo(Socket socket) throws IOException {
        try (socket) {
            socket.getInputStream().transferTo(socket.getOutputStream());
        } catch (SocketException _) {
            // Several tests reset their connections.
        }
    }

    static void write(Socket socket, String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(UTF_8));
    }

    static String read(Socket socket, int bytes) throws IOException {
        return new String(socket.getInputStream().readNBytes(bytes), UTF_8);
    }

    static String roundTrip(Socket socket, String text) throws IOException {
        write(socket, text);
        return read(socket, text.length());
    }
}
