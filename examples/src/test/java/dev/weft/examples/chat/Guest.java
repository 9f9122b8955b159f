package dev.weft.examples.chat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;

/** A plain socket client that has been welcomed. */
final class Guest implements AutoCloseable {
    final Socket socket = new Socket();
    final String name;
    private final BufferedReader in;

    Guest(int port) throws IOException {
        socket.setSoTimeout(30_000);
        socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
        in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8), 512);
        String welcome = in.readLine();
        assertThat(welcome).startsWith("* welcome, guest-");
        name = welcome.substring("* welcome, ".length(), welcome.indexOf(" ("));
    }

    void write(String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(UTF_8));
    }

    /** Returns the next line, or null once the server has hung up. */
    String read() throws IOException {
        return in.readLine();
    }

    void assertIsHeard() throws IOException {
        write("ping\n");
        assertThat(read()).isEqualTo(name + ": ping");
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
