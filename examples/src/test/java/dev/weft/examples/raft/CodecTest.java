package dev.weft.examples.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.List;
import org.junit.jupiter.api.Test;

class CodecTest {
    private static Message decode(byte[] bytes) throws IOException {
        return Codec.read(new DataInputStream(new ByteArrayInputStream(bytes)));
    }

    @Test
    void eachKindOfMessageComesBackAsItWasSent() throws IOException {
        for (Message message : List.of(
                new Message.RequestVote(1, 2, 3, 4),
                new Message.Vote(1, 2),
                new Message.Append(1, 2, 3, 4, List.of(new Entry(5, "x=\u00e9"), new Entry(6, "")), 7),
                new Message.Accepted(1, 2, 3),
                new Message.Refused(1, 2, 3))) {
            assertThat(decode(Codec.encode(message))).isEqualTo(message);
        }
    }

    @Test
    void nonsenseIsAFailureOfTheConnectionAndNotOfTheNode() throws IOException {
        for (byte[] bytes : List.of(
                new byte[] {'?', 0, 0, 0, 0, 1},
                Codec.encode(new Message.Vote(Cluster.SIZE, 1)),
                Codec.encode(new Message.Accepted(0, 1, -1)))) {
            assertThatThrownBy(() -> decode(bytes)).isInstanceOf(ProtocolException.class);
        }
    }
}
