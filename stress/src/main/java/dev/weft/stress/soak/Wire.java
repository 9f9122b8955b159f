package dev.weft.stress.soak;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.SocketChannel;

/** Both ends of a loopback connection. An errand uses the near one, and the audit reads the far one. */
record Wire(Socket near, Socket far) {
    /** An interrupt ends a read of a channel on any thread, but that of a plain socket only on a virtual one. */
    static Wire open(boolean asChannel) throws IOException {
        try (var listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Socket near = asChannel ? SocketChannel.open().socket() : new Socket();
            near.connect(listener.getLocalSocketAddress());
            return new Wire(near, listener.accept());
        }
    }

    /** Waits until the near end is closed or the caller interrupted, since the far end sends nothing. */
    void read() throws IOException {
        Exercise.check(near.getInputStream().read() < 0, "a byte arrived that nobody sent");
    }

    /** Closes both ends, and returns everything that was written to the near one. */
    byte[] drain() throws IOException {
        try (far) {
            near.close();
            // A reset frees the port at once. Ports that linger would run out in a long soak.
            far.setSoLinger(true, 0);
            return far.getInputStream().readAllBytes();
        }
    }
}
